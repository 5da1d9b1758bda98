"""The committed sample game."""

import json
from pathlib import Path

import av

FOLDER = Path(__file__).parents[1] / "sample_videos"
GAME = FOLDER / "game.mp4"
TRUTH = json.loads(GAME.with_suffix(".json").read_text(encoding="utf-8"))
PLAYERS = ",".join(f"{name}@{hour:g}" for name, hour in TRUTH["seats"].items())


def rulings(report):
    return [(r["card"], r["winner"], r["faults"], r.get("status", "decided")) for r in report["rounds"]]


def opening(path, seconds):
    """Its first seconds in a file of their own, with the very same pictures."""
    with av.open(GAME) as whole, av.open(path, "w") as part:
        stream = part.add_stream_from_template(whole.streams.video[0])
        for packet in whole.demux(video=0):
            if packet.dts is not None and packet.dts * packet.time_base < seconds:
                packet.stream = stream
                part.mux(packet)
    return path
