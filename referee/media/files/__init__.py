"""Video, sound and picture files, read and written."""
