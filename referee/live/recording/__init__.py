"""The video that a live game keeps."""
