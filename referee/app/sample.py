"""The game that comes with the package."""

from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "sample" / "game.mp4"
SAMPLE_PLAYERS = "Ana@6,Ben@10,Chloé@2"
