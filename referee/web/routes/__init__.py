"""The HTTP routes of each page."""
