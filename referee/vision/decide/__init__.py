"""The last stage: turns probable flips and grips into each round's events, with the probability of its ruling."""
