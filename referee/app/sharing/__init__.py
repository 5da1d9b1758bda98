"""Make dispute sheets, highlights and replays of a game."""
