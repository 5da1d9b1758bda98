"""Measures the listener on simulated games with real and synthetic voices."""
