"""The seeded recipes that train the networks that referee ships."""
