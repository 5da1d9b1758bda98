"""The seeded recipes that fit what referee ships."""
