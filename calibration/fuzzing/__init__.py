"""Damaged and mistyped input for the readers."""
