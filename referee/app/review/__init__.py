"""Correct a recorded game, name its players, and report a wrong call."""
