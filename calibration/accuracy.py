"""Score the judge on folders of games with their truth, and tabulate wrong calls against referrals.

python -m calibration.accuracy FOLDER_OR_VIDEO... [--curve] [--jobs 2]
"""

import json
import statistics
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

import typer

from referee.errors import InputError
from referee.judging import unvouched, watch
from referee.profile import Profile
from referee.record import Record, report
from referee.rules import Grab, Settings, play
from referee.vision.engine import THRESHOLD

#: A reported round is a true one if their flips are this close.
SAME_ROUND_S = 1.0
#: Grabs this far apart must come in the right order.
ORDERED_S = 0.1
#: The engine stops gathering evidence once it is as sure as the last of these.
THRESHOLDS = (0.0, 0.5, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95)
VIDEOS = (".mp4", ".mov", ".mkv", ".webm")

Report = dict[str, Any]


@dataclass
class Tally:
    """Rounds are right, referred or wrong (missed, or decided otherwise); a phantom never happened."""

    counts: Counter[str] = field(default_factory=Counter)
    timing: list[float] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, truth: Report, said: Report) -> "Tally":
        unmatched = list(said["rounds"])
        for true in truth["rounds"]:
            got = next((r for r in unmatched if abs(r["revealed_at"] - true["revealed_at"]) <= SAME_ROUND_S), None)
            outcome = _outcome(true, got)
            self.counts.update(["rounds", outcome])
            if got:
                unmatched.remove(got)
                self._time(true, got)
            if outcome != "right":
                verdict = f"{_ruling(got)} {got['doubts']}" if got else "missed"
                self.notes.append(
                    f"{name} {true['revealed_at']:.1f} s {true['situation']}: {outcome}, {verdict}, not {_ruling(true)}"
                )
        self.counts["phantom"] += len(unmatched)
        self.notes += [f"{name} {phantom['revealed_at']:.1f} s: phantom, {phantom['status']}" for phantom in unmatched]
        return self

    def _time(self, true: Report, got: Report) -> None:
        said = {(attempt["player"], attempt["figure"]): attempt["at"] for attempt in got["attempts"]}
        times = [(a["at"], said[key]) for a in true["attempts"] if (key := (a["player"], a["figure"])) in said]
        self.timing += [abs(true_at - at) for true_at, at in times]
        for (first, first_said), (second, second_said) in combinations(sorted(times), 2):
            if second - first >= ORDERED_S:
                self.counts.update(["pairs", *["misordered"] * (second_said <= first_said)])

    def summary(self) -> dict[str, int | None]:
        counts = {
            key: self.counts[key] for key in ("rounds", "right", "referred", "wrong", "phantom", "pairs", "misordered")
        }
        return {**counts, "median_timing_ms": round(1000 * statistics.median(self.timing)) if self.timing else None}


def _ruling(played: Report) -> tuple[Any, ...]:
    card = sorted(f"{item['colour']} {item['shape']}" for item in played["card"] or [])
    return card, played["winner"], sorted(played["faults"])


def _outcome(true: Report, got: Report | None) -> str:
    if got and got["status"] == "review":
        # Nobody could settle a tug of war from the picture, or see through the arm that holds a card up.
        return "right" if true["situation"].startswith("tug") or true["situation"].endswith(":air") else "referred"
    return "right" if got and _ruling(got) == _ruling(true) else "wrong"


def games(paths: Iterable[Path]) -> list[Path]:
    """The videos of variant 1 games among files and folders."""
    videos = [video for path in paths for video in (sorted(path.iterdir()) if path.is_dir() else [path])]
    return [
        video
        for video in videos
        if video.suffix in VIDEOS and video.with_suffix(".json").exists() and truth_of(video)["variant"] == 1
    ]


def truth_of(video: Path) -> Report:
    return json.loads(video.with_suffix(".json").read_text(encoding="utf-8"))


def group_of(video: Path) -> str | None:
    """How a simulated game's table was set up."""
    if not (conditions := truth_of(video).get("conditions")):
        return None
    if conditions["tilt_degrees"] > 45:
        return "camera lower than 45°"
    return "2 to 4 players" if conditions["players"] <= 4 else "5 to 8 players"


def watched(video: Path) -> Record:
    """What the judge sees, with every grab doubted, so that any threshold can be applied afterwards."""
    seats = truth_of(video)["seats"]
    try:
        return watch(video, Profile(seats), Settings(tuple(seats)), threshold=2)
    except InputError:
        return Record(Settings(tuple(seats)))


def ruled(record: Record, threshold: float = THRESHOLD) -> Report:
    events = [
        replace(e, doubt=None) if isinstance(e, Grab) and e.evidence["confidence"] >= threshold else e
        for e in record.events
    ]
    return report(play(record.settings, [*events, *unvouched(replace(record, events=events))]))


def main(
    paths: list[Path],
    curve: Annotated[bool, typer.Option(help="Also tabulate other thresholds.")] = False,
    jobs: int = 1,
) -> None:
    """Print each miss and the totals."""
    videos = games(paths)
    with ProcessPoolExecutor(jobs) as pool:
        records = list(pool.map(watched, videos))

    def tally(threshold: float, group: str | None = None) -> Tally:
        total = Tally()
        for video, record in zip(videos, records, strict=True):
            if group in (None, group_of(video)):
                total.add(video.stem, truth_of(video), ruled(record, threshold))
        return total

    total = tally(THRESHOLD)
    print(*total.notes, json.dumps(total.summary()), sep="\n")
    for group in sorted(filter(None, set(map(group_of, videos)))):
        print(group, json.dumps(tally(THRESHOLD, group).summary()))
    for threshold in THRESHOLDS if curve else ():
        print(threshold, json.dumps(tally(threshold).summary()))


if __name__ == "__main__":
    typer.run(main)
