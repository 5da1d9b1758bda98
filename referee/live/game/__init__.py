"""A live game in play: its events, its record and its rulings."""
