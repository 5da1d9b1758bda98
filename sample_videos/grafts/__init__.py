"""Rounds in which a real arm, cut out of a clip of a pick-up, takes a figure from a rendered table."""
