"""A seeded renderer of games and tables. Lengths are millimetres, z is up, colours are BGR from 0 to 1."""
