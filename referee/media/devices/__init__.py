"""Frames and sound as they happen: from cameras, microphones, streams and phones."""
