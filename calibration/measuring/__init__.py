"""Evaluate the voice models."""
