"""The seeded recipes that fit the models that referee ships, and the examples that they learn from."""
