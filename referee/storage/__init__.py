"""Files on the user's disk: written whole or not at all, and by one writer at a time."""
