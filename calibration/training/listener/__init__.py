"""Trains the network that hears shouts, on synthetic scenes of sound."""
