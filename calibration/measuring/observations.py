"""Save what the detectors see of games, so that all that lies above them runs again without decoding a frame.

python -m calibration.measuring.observations FOLDER_OR_VIDEO... --into SEEN
"""

import json
import pickle
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from referee.media import Video
from referee.vision.detect.detector import FRAME_RATE, Detector
from referee.vision.detect.landmarks import Landmarker
from referee.vision.detect.observation import Observation

VIDEOS = (".mp4", ".mov", ".mkv", ".webm")


@dataclass(frozen=True)
class LabelledGame:
    """A video with its truth beside it, and the file of its observations if they were saved."""

    video: Path
    saved: Path | None = None

    @cached_property
    def truth(self) -> dict[str, Any]:
        return json.loads(self.video.with_suffix(".json").read_text(encoding="utf-8"))

    @property
    def tracked(self) -> bool:
        """Whether our simulator made it. Of another game, only the attempts that counted are known."""
        return self.video.with_suffix(".npz").exists()

    @cached_property
    def tracks(self) -> dict[str, np.ndarray]:
        """Where the simulator had everything in each frame, with points as complex pixels."""
        with np.load(self.video.with_suffix(".npz")) as stored:
            arrays = dict(stored)
        points = ("middle", "figures", "grips", "wrists", "elbows", "shoulders", "cards", "pile")
        return arrays | {name: arrays[name] @ (1, 1j) for name in points}

    def frame_at(self, time: float) -> int:
        return int(abs(self.tracks["times"] - time).argmin())

    def observations(self) -> list[Observation]:
        if self.saved and self.saved.exists():
            return pickle.loads(self.saved.read_bytes())
        with Video(self.video) as video, Landmarker(max_hands=2) as landmarker:
            detector = Detector({}, landmarker.find)
            looks = [*map(detector.feed, video.frames(max_rate=FRAME_RATE)), detector.finish()]
        observations = [seen for seen in looks if seen]
        if self.saved:
            self.saved.with_suffix(".part").write_bytes(pickle.dumps(observations))
            self.saved.with_suffix(".part").replace(self.saved)
        return observations


def games(paths: Iterable[Path], seen: Path | None = None) -> list[LabelledGame]:
    """The games of variant 1 among files and folders. Their observations are kept in the folder `seen`."""
    if seen:
        seen.mkdir(parents=True, exist_ok=True)
    videos = [video for path in paths for video in (sorted(path.iterdir()) if path.is_dir() else [path])]
    videos = [video for video in videos if video.suffix in VIDEOS and video.with_suffix(".json").exists()]
    found = (LabelledGame(video, seen and seen / f"{video.parent.name}-{video.stem}.pickle") for video in videos)
    return [game for game in found if game.truth["variant"] == 1]


def main(paths: list[Path], into: Annotated[Path, typer.Option(help="Empty it when a detector changes.")]) -> None:
    """Observe each game that has not been observed yet."""
    for game in games(paths, into):
        if game.saved and not game.saved.exists():
            print(game.video, len(game.observations()), "looks", flush=True)


if __name__ == "__main__":
    typer.run(main)
