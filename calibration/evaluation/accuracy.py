"""Score `judge` on folders of games with their truth, and tabulate its probabilities against the outcome.

python -m calibration.evaluation.accuracy FOLDER_OR_VIDEO... [--no-seats] [--live] [--jobs 2]
"""

import json
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations, pairwise
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
import typer

from referee import Referee, judge
from referee.app.judging.video import Judgement
from referee.errors import InputError
from referee.media import Video
from referee.record import Record, report
from referee.record.renaming import renamed_event
from referee.rules import Correction, Game, Grab, Round, SetFaults, Settings, SetWinner, Void, play
from referee.vision.decide.grabs import CALIBRATION
from referee.vision.detect.locator import FRAME_RATE
from referee.vision.geometry import degrees_between, from_hour

VIDEOS = (".mp4", ".mov", ".mkv", ".webm")
#: A reported round matches a true one if their flips are this close.
SAME_ROUND_S = 1.0
#: Grabs this far apart must come in the right order.
MIN_ORDERED_GAP_S = 0.1
#: A live verdict is prompt within this time of the close, by the frames' clock, which leaves 100 ms of 300 for the
#: network and the page.
PROMPT_S = 0.2
#: A game with at least this many rounds is also scored as a whole.
WHOLE_ROUNDS = 50
#: The edges of the probability bins for the calibration table.
BANDS = (0.0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 1.001)

Report = dict[str, Any]


@dataclass(frozen=True)
class LabelledGame:
    """A video with its ground truth in a JSON file beside it."""

    video: Path

    @cached_property
    def truth(self) -> Report:
        return json.loads(self.video.with_suffix(".json").read_text(encoding="utf-8"))


def games(paths: Sequence[Path], any_variant: bool = False) -> list[LabelledGame]:
    """Find the labelled games of variant 1, or of any variant, among these files and folders."""
    videos = [video for path in paths for video in (sorted(path.iterdir()) if path.is_dir() else [path])]
    labelled = (LabelledGame(one) for one in videos if one.suffix in VIDEOS and one.with_suffix(".json").exists())
    if not (found := [game for game in labelled if any_variant or game.truth["variant"] == 1]):
        where = ", ".join(map(str, paths))
        raise typer.BadParameter(
            f"There is no labelled game in {where}. Each video needs its truth in a .json beside it."
        )
    return found


@dataclass
class Scorer:
    """Counts rounds as right, referred or wrong (missed or misjudged). A phantom is a round that never happened."""

    counts: Counter[str] = field(default_factory=Counter)
    timing: list[float] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    confidences: list[tuple[float, bool]] = field(default_factory=list)
    """Each round's stated probability, and whether its ruling was the true one."""

    def add(self, name: str, truth: Report, result: Report) -> "Scorer":
        unmatched = list(result["rounds"])
        for true in truth["rounds"]:
            got = next((r for r in unmatched if abs(r["revealed_at"] - true["revealed_at"]) <= SAME_ROUND_S), None)
            outcome = _outcome(true, got)
            self.counts.update(["rounds", outcome])
            if got:
                unmatched.remove(got)
                self._add_timing(true, got)
                self.confidences.append((got.get("probability", 1), _ruling(got) == _ruling(true)))
            if outcome != "right":
                verdict = f"{_ruling(got)} {got.get('probability')} {got['doubts']}" if got else "missed"
                self.notes.append(
                    f"{name} {true['revealed_at']:.1f} s {true['situation']}: {outcome}, {verdict}, not {_ruling(true)}"
                )
        self.confidences += [(phantom.get("probability", 1), False) for phantom in unmatched]
        self.counts["phantom"] += len(unmatched)
        self.notes += [f"{name} {phantom['revealed_at']:.1f} s: phantom, {phantom['status']}" for phantom in unmatched]
        return self

    def _add_timing(self, true: Report, got: Report) -> None:
        reported = {(attempt["player"], attempt["figure"]): attempt["at"] for attempt in got["attempts"]}
        times = [(a["at"], reported[key]) for a in true["attempts"] if (key := (a["player"], a["figure"])) in reported]
        self.timing += [abs(true_at - at) for true_at, at in times]
        for (first, first_at), (second, second_at) in combinations(sorted(times), 2):
            if second - first >= MIN_ORDERED_GAP_S:
                self.counts.update(["pairs", *["misordered"] * (second_at <= first_at)])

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


def groups_of(game: LabelledGame) -> list[str]:
    """Name the groups that a simulated game is reported under: its difficulty, and its camera or size."""
    if not (conditions := game.truth.get("conditions")):
        return []
    kind = " and ".join(name for name in ("hard", "lively") if conditions[name]) or "easy"
    if conditions["tilt_degrees"] > 45:
        return [kind, "camera lower than 45°"]
    return [kind, "2 to 4 players" if conditions["players"] <= 4 else "5 to 8 players"]


def with_probabilities(game: Game) -> Report:
    """The report, with the `probability` that the judge gave each ruling. A round without a grab has none."""
    result = report(game)
    for entry, played in zip(result["rounds"], game.rounds, strict=True):
        entry["probability"] = played.attempts[-1].evidence.get("ruling", 0) if played.attempts else 0
    return result


def match_seats(record: Record, seats: dict[str, float]) -> dict[str, str]:
    """Give each seat of the record the nearest true one's name, one to one. Those with more grabs choose first."""
    grabs, free, names = Counter(e.player for e in record.events if isinstance(e, Grab)), dict(seats), {}
    for found in sorted(record.seats, key=lambda found: -grabs[found]):
        gaps = {name: degrees_between(from_hour(hour), from_hour(record.seats[found])) for name, hour in free.items()}
        names[found] = min(gaps, key=gaps.__getitem__, default=found)
        free.pop(names[found], None)
    return names


def judged(game: LabelledGame, seated: bool = True, live: bool = False) -> Report:
    """Return the report of `judge`, or of a `Referee` if `live`.

    `live` adds how long after its close each round was announced, and whether that call was then `withdrawn`.
    """
    seats = game.truth["seats"]
    announced: dict[float, tuple[float, Round]] = {}
    try:
        given = seats if seated else None
        record = (_feed_frames(game.video, given, announced) if live else judge(game.video, given)).record
    except InputError:
        record = Record(Settings(()), ())
    names = match_seats(record, seats)
    settings = Settings(tuple(dict.fromkeys([*seats, *names.values()])))
    events = [*filter(None, (renamed_event(event, names) for event in record.events))]
    result = with_probabilities(final := play(settings, events))
    result["seats_found"] = len(names)
    result["scores_once_answered"] = dict(play(settings, [*events, *true_answers(game.truth, final.rounds)]).scores)
    for played, one in zip(result["rounds"], play(record.settings, record.events).rounds, strict=True):
        if one.revealed_at in announced:
            played["delay"], first = announced[one.revealed_at]
            changed = (first.winner, first.faults, first.status) != (one.winner, one.faults, one.status)
            played["withdrawn"] = first.status == "decided" and changed
    return result


def _feed_frames(path: Path, seats: dict[str, float] | None, announced: dict[float, tuple[float, Round]]) -> Judgement:
    with Video(path) as video, Referee(seats) as table:
        for frame in video.frames(max_rate=FRAME_RATE):
            table.feed(frame.picture(), frame.time)
            for one in table.game.rounds[-2:]:
                if one.right and one.closed_at:
                    announced.setdefault(one.revealed_at, (frame.time - one.closed_at, one))
        return table.finish()


def fit_calibration(confidences: Sequence[tuple[float, bool]]) -> tuple[float, float]:
    """Fit `CALIBRATION` to these outcomes by Platt scaling."""
    probabilities, right = np.array([pair for pair in confidences if 0 < pair[0] < 1], float).reshape(-1, 2).T
    raw = (np.log(probabilities / (1 - probabilities)) - CALIBRATION[1]) / CALIBRATION[0]
    features, weights = np.column_stack([raw, np.ones_like(raw)]), np.zeros(2)
    for _ in range(30):  # Newton's method, with a slight ridge.
        predicted = 1 / (1 + np.exp(-features @ weights))
        curvature = features.T * (predicted * (1 - predicted)) @ features + 0.1 * np.eye(2)
        weights += np.linalg.solve(curvature, features.T @ (right - predicted) - 0.1 * weights)
    return round(float(weights[0]), 2), round(float(weights[1]), 2)


def true_answers(truth: Report, rounds: Sequence[Round]) -> Iterator[Correction]:
    """Yield the corrections that players who know the truth would make to each round under review."""
    for at in (played.revealed_at for played in rounds if played.status == "review"):
        if true := next((one for one in truth["rounds"] if abs(one["revealed_at"] - at) <= SAME_ROUND_S), None):
            yield from (SetWinner(at, true["winner"]), SetFaults(at, tuple(true["faults"])))
        else:
            yield Void(at)


def whole_game(truth: Report, result: Report) -> dict[str, int]:
    """Count questions and wrong calls. `cards_off` is the total score error after all questions are answered."""
    counts = Scorer().add("", truth, result).counts
    decided = (
        Scorer().add("", truth, {"rounds": [one for one in result["rounds"] if one["status"] == "decided"]}).counts
    )
    return {
        "questions": sum(one["status"] == "review" for one in result["rounds"]),
        "wrong_calls": counts["wrong"] + decided["phantom"],
        "cards_off": sum(abs(result["scores_once_answered"][name] - score) for name, score in truth["scores"].items()),
    }


def latency_counts(reports: Sequence[Report]) -> dict[str, int]:
    """Count the won rounds that were announced, announced within PROMPT_S, and withdrawn."""
    rounds = [played for result in reports for played in result["rounds"] if "delay" in played]
    prompt, withdrawn = sum(one["delay"] <= PROMPT_S for one in rounds), sum(one["withdrawn"] for one in rounds)
    return {"announced": len(rounds), "promptly": prompt, "withdrawn": withdrawn}


def main(
    paths: list[Path],
    seats: Annotated[bool, typer.Option(help="Give the judge the players' seats.")] = True,
    live: Annotated[bool, typer.Option(help="Feed the frames one by one, as from a camera.")] = False,
    jobs: int = 1,
) -> None:
    """Print each miss, the totals, and how often each stated probability was right."""
    all_games = games(paths)
    with ProcessPoolExecutor(jobs, initializer=cv2.setNumThreads, initargs=(1,)) as pool:
        reports = list(pool.map(partial(judged, seated=seats, live=live), all_games))

    def score_group(group: str | None = None) -> Scorer:
        total = Scorer()
        for game, result in zip(all_games, reports, strict=True):
            if group in (None, *groups_of(game)):
                total.add(game.video.stem, game.truth, result)
        return total

    total = score_group()
    print(*total.notes, json.dumps(total.summary()), sep="\n")
    if not seats:
        counts = [
            (result["seats_found"], len(game.truth["seats"])) for game, result in zip(all_games, reports, strict=True)
        ]
        print(f"as many seats as players in {sum(found == true for found, true in counts)} of {len(counts)} games")
    if live:
        print(json.dumps(latency_counts(reports)))
    for game, result in zip(all_games, reports, strict=True):
        if len(game.truth["rounds"]) >= WHOLE_ROUNDS:
            print(game.video.stem, json.dumps(whole_game(game.truth, result)))
    for group in sorted({group for game in all_games for group in groups_of(game)}):
        print(group, json.dumps(score_group(group).summary()))
    for low, high in pairwise(BANDS):
        if band := [pair for pair in total.confidences if low <= pair[0] < high]:
            stated, right = map(statistics.fmean, zip(*band, strict=True))
            print(f"from {low}: {len(band)} rounds, stated {stated:.1%}, right {right:.1%}")
    print("the calibration that fits these games:", fit_calibration(total.confidences))


if __name__ == "__main__":
    typer.run(main)
