"""Before a live game: the table, the camera, the voices and the rules."""
