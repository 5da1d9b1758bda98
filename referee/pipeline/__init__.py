"""Joins a video, the table's profile, vision and voice into a game's record."""
