"""Annotated footage and its subtitles."""
