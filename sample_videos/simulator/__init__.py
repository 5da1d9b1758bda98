"""A seeded simulator and renderer of games. Lengths are millimetres, z is up, and colours are BGR from 0 to 1."""
