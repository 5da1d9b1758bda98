"""The recipes that fit what referee ships, measure it and fuzz it."""
