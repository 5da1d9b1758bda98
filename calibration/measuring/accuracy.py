"""Score the judge on folders of games with their truth, and tabulate its probabilities against the outcome.

python -m calibration.measuring.accuracy FOLDER_OR_VIDEO... [--seen SEEN] [--truth hands] [--live] [--jobs 2]
"""

import json
import math
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path
from typing import Annotated, Any

import typer

from referee.pipeline.watching import unvouched
from referee.record import Record, report
from referee.rules import Correction, Event, Round, SetFaults, Settings, SetWinner, Void, play
from referee.vision.detect.detector import FRAME_RATE, RACING_S
from referee.vision.detect.observation import Observation
from referee.vision.infer.contests import Contest
from referee.vision.infer.inference import THRESHOLD, Inference
from referee.vision.track.seats import Seats
from referee.vision.track.tracker import Tracker

from .observations import LabelledGame, games
from .oracle import EngineStage, TrueOwners, with_truth

#: A reported round is a true one if their flips are this close.
SAME_ROUND_S = 1.0
#: Grabs this far apart must come in the right order.
ORDERED_S = 0.1
#: A live verdict is prompt within this time of the close, which leaves 50 ms of 300 for showing it.
PROMPT_S = 0.25
#: A game of so many rounds is also counted as a whole.
WHOLE_ROUNDS = 50
#: Rounds are grouped by their stated probability, between these.
BANDS = (0.0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 1.001)

Report = dict[str, Any]


@dataclass
class Tally:
    """Rounds are right, referred or wrong (missed, or decided otherwise); a phantom never happened."""

    counts: Counter[str] = field(default_factory=Counter)
    timing: list[float] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    stated: list[tuple[float, bool]] = field(default_factory=list)
    """Each round's stated probability, and whether its ruling was the true one."""

    def add(self, name: str, truth: Report, said: Report) -> "Tally":
        unmatched = list(said["rounds"])
        for true in truth["rounds"]:
            got = next((r for r in unmatched if abs(r["revealed_at"] - true["revealed_at"]) <= SAME_ROUND_S), None)
            outcome = _outcome(true, got)
            self.counts.update(["rounds", outcome])
            if got:
                unmatched.remove(got)
                self._time(true, got)
                self.stated.append((got.get("probability", 1), _ruling(got) == _ruling(true)))
            if outcome != "right":
                verdict = f"{_ruling(got)} {got.get('probability')} {got['doubts']}" if got else "missed"
                self.notes.append(
                    f"{name} {true['revealed_at']:.1f} s {true['situation']}: {outcome}, {verdict}, not {_ruling(true)}"
                )
        self.stated += [(phantom.get("probability", 1), False) for phantom in unmatched]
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


def group_of(game: LabelledGame) -> str | None:
    """How a simulated game's table was set up."""
    if not (conditions := game.truth.get("conditions")):
        return None
    if conditions["tilt_degrees"] > 45:
        return "camera lower than 45°"
    return "2 to 4 players" if conditions["players"] <= 4 else "5 to 8 players"


def judged(
    game: LabelledGame, truths: Sequence[EngineStage] = (), live: bool = False, threshold: float = THRESHOLD
) -> Report:
    """The report on a game, with each round's `probability`, and with the truth in place of some stages.

    `live` adds how long after its close each round could be announced, and whether that call was then `withdrawn`.
    """
    seats, settings = Seats(game.truth["seats"]), Settings(tuple(game.truth["seats"]))
    tracker, inference = Tracker(seats), Inference(seats, settings, not live, threshold)
    if EngineStage.OWNERS in truths:
        tracker.arms.owners = TrueOwners(seats, game)
    events: list[Event] = []
    contests: dict[float, Contest] = {}
    announced: dict[float, tuple[float, Round]] = {}
    rounds: Sequence[Round] = ()
    for now, seen in _frames(game.observations()):
        seen = with_truth(game, seen, truths) if seen and truths else seen
        events += (new := list(inference.update(tracker.update(seen)) if seen else inference.wait(now)))
        contests |= {contest.flip.at: contest for contest in inference.contests}
        rounds = play(settings, events).rounds if live and new else rounds
        for one in rounds[-2:]:
            if one.right and one.closed_at and one.closed_at <= min(now, inference.pending_since):
                announced.setdefault(one.revealed_at, (now - one.closed_at, one))
    events += inference.finish()
    contests |= {contest.flip.at: contest for contest in inference.contests}
    events += unvouched(Record(settings, tuple(events)))
    said = report(final := play(settings, events))
    said["scores_once_answered"] = dict(play(settings, [*events, *answers(game.truth, final.rounds)]).scores)
    for played, one in zip(said["rounds"], final.rounds, strict=True):
        played["probability"] = round(float(contests[one.revealed_at].confidence), 4)
        if one.revealed_at in announced:
            played["delay"], first = announced[one.revealed_at]
            changed = (first.winner, first.faults, first.status) != (one.winner, one.faults, one.status)
            played["withdrawn"] = first.status == "decided" and changed
    return said


def _frames(looks: Sequence[Observation]) -> Iterator[tuple[float, Observation | None]]:
    """The looks, and between them the times of the frames in which the detector saw nothing move at a figure."""
    for seen, following in pairwise([*looks, *looks[-1:]]):
        yield seen.time, seen
        frames = range(math.ceil(RACING_S * FRAME_RATE), round((following.time - seen.time) * FRAME_RATE))
        yield from ((seen.time + frame / FRAME_RATE, None) for frame in frames)


def answers(truth: Report, rounds: Sequence[Round]) -> Iterator[Correction]:
    """What players who know the truth would say to each question."""
    for at in (played.revealed_at for played in rounds if played.status == "review"):
        if true := next((one for one in truth["rounds"] if abs(one["revealed_at"] - at) <= SAME_ROUND_S), None):
            yield from (SetWinner(at, true["winner"]), SetFaults(at, tuple(true["faults"])))
        else:
            yield Void(at)


def whole_game(truth: Report, said: Report) -> dict[str, int]:
    """What a family would count. `cards_off` adds up how far each final score is out once all is answered."""
    counts = Tally().add("", truth, said).counts
    decided = Tally().add("", truth, {"rounds": [one for one in said["rounds"] if one["status"] == "decided"]}).counts
    return {
        "questions": sum(one["status"] == "review" for one in said["rounds"]),
        "wrong_calls": counts["wrong"] + decided["phantom"],
        "cards_off": sum(abs(said["scores_once_answered"][name] - score) for name, score in truth["scores"].items()),
    }


def promptness(reports: Sequence[Report]) -> dict[str, int]:
    """Of the rounds that were won, by the clock of the frames."""
    rounds = [played for said in reports for played in said["rounds"] if "delay" in played]
    prompt, withdrawn = sum(one["delay"] <= PROMPT_S for one in rounds), sum(one["withdrawn"] for one in rounds)
    return {"announced": len(rounds), "promptly": prompt, "withdrawn": withdrawn}


def main(
    paths: list[Path],
    seen: Annotated[Path | None, typer.Option(help="Keep the observations in this folder, and use them again.")] = None,
    truth: Annotated[
        list[EngineStage] | None, typer.Option(help="Put the simulator's truth in place of a stage.")
    ] = None,
    live: Annotated[bool, typer.Option(help="Call each grab as soon as it is certain, as for a camera.")] = False,
    threshold: float = THRESHOLD,
    jobs: int = 1,
) -> None:
    """Print each miss, the totals, and how often each stated probability was right."""
    all_games = games(paths, seen)
    with ProcessPoolExecutor(jobs) as pool:
        reports = list(pool.map(partial(judged, truths=truth or (), live=live, threshold=threshold), all_games))

    def tally(group: str | None = None) -> Tally:
        total = Tally()
        for game, said in zip(all_games, reports, strict=True):
            if group in (None, group_of(game)):
                total.add(game.video.stem, game.truth, said)
        return total

    total = tally()
    print(*total.notes, json.dumps(total.summary()), sep="\n")
    if live:
        print(json.dumps(promptness(reports)))
    for game, said in zip(all_games, reports, strict=True):
        if len(game.truth["rounds"]) >= WHOLE_ROUNDS:
            print(game.video.stem, json.dumps(whole_game(game.truth, said)))
    for group in sorted(filter(None, set(map(group_of, all_games)))):
        print(group, json.dumps(tally(group).summary()))
    for low, high in pairwise(BANDS):
        if band := [pair for pair in total.stated if low <= pair[0] < high]:
            stated, right = map(statistics.fmean, zip(*band, strict=True))
            print(f"from {low}: {len(band)} rounds, stated {stated:.1%}, right {right:.1%}")


if __name__ == "__main__":
    typer.run(main)
