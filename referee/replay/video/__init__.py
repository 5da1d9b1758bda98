"""Annotated footage: whole replays and highlights."""
