"""Turns frames into game events with their evidence. It knows nothing of scores.

`engine.Engine` runs three stages: `detect` locates the table and reads its cards, `spot` runs a video network that
scores flips and grips, and `decide` turns those scores into events. A grab is decided in `decide/grabs.py`.
"""
