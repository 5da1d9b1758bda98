"""The sample game that is installed with the package. This module imports no library, so any command may load it."""

from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "sample" / "game.mp4"
SAMPLE_PLAYERS = "Ana@6,Ben@10,Chloé@2"
