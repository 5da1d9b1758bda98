"""Judge a video file, at once or in the background."""
