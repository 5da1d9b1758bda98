"""The second stage: a video network, the spotter, scores flips and what happens to each figure, tick by tick."""
