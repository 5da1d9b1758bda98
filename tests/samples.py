"""The committed sample game."""

import json
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "sample_videos"
GAME = FOLDER / "game.mp4"
TRUTH = json.loads(GAME.with_suffix(".json").read_text(encoding="utf-8"))
PLAYERS = ",".join(f"{name}@{hour:g}" for name, hour in TRUTH["seats"].items())


def rulings(report):
    return [(r["card"], r["winner"], r["faults"], r.get("status", "decided")) for r in report["rounds"]]
