"""The second stage: a video network says, tick by tick, what happens to each figure and when a card is flipped."""
