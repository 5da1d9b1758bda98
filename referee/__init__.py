"""A camera referee for the board game Geistesblitz."""
