"""A game's frames, sound and overlays, for the review page's player."""
