"""python -m calibration.evaluation.voice.accuracy FOLDER"""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from calibration.cache import cached
from calibration.training.listener.corpus import load
from referee.media import Block
from referee.pipeline.detection import missed_event_doubts
from referee.record import Record
from referee.rules import Event, Round, Shout, play
from referee.voice import GivenRuling, Listener
from referee.voice.detector import UtteranceDetector
from referee.voice.model import RATE
from referee.voice.recogniser import ShoutRecogniser
from referee.voice.utterances import Utterance

from .games import ROUND_S, SETTINGS, ShoutedGame, game

#: Each part's sources of real voices.
SOURCES = {"tuning": ["arabic", "crowd"], "trial": ["arabic", "digits"]}
#: "plain" is judged without samples, in videos of eight rounds, and "roll call" live. The rest have samples.
SCENES = ["shouted", "10 dB", "amid talk", "two at once", "interjections", "plain", "roll call"]
#: A live game is heard in blocks of this many samples.
FRAME = RATE // 25
OUTCOMES = ("right", "referred", "wrong")


def utterances_in(made: ShoutedGame, folder: Path) -> list[Utterance]:
    """They are cached in FOLDER/calls. Delete that after a change to the network or the detector."""
    return cached(folder / "calls" / f"{made.name}.pickle", _detect_utterances, made)


def _detect_utterances(made: ShoutedGame) -> list[Utterance]:
    detector, seconds = UtteranceDetector(), range(len(made.sound) // RATE)
    found = [one for at in seconds for one in detector.feed(Block(at, made.sound[at * RATE :][:RATE], RATE))]
    return [one for one in [*found, *detector.finish()] if isinstance(one, Utterance)]


def seen_in(made: ShoutedGame) -> list[Event]:
    return [event for event in made.truth if not isinstance(event, Shout)] + made.views


def rounds_of(events: Sequence[Event]) -> Sequence[Round]:
    return play(SETTINGS, [*events, *missed_event_doubts(Record(SETTINGS, tuple(events)))]).rounds


def judge_video(made: ShoutedGame, utterances: Sequence[Utterance]) -> Sequence[Round]:
    recogniser = ShoutRecogniser(SETTINGS, made.voices, made.pronunciations)
    recogniser.observe(seen := seen_in(made))
    return rounds_of([*seen, *recogniser.judge_all(utterances)])


def judge_live(made: ShoutedGame, waits: list[float]) -> list[str]:
    """The worse of each round's outcomes, as it was announced and in the end. Questions are answered at the next flip.

    It adds to `waits` how long after its close each verdict came, with the time taken to process that frame's sound.
    """
    listener = Listener(made.voices, SETTINGS, pronunciations=made.pronunciations)
    seen, truth, answers = seen_in(made), play(SETTINGS, made.truth).rounds, dict[float, GivenRuling]()
    events, announced = list[Event](), dict[int, Round]()
    for first in range(0, len(made.sound), FRAME):
        block, began = Block(first / RATE, made.sound[first : first + FRAME], RATE), time.process_time()
        events += (fresh := [event for event in seen if block.time <= event.at < block.end])
        listener.observe(fresh, answers)
        events += (heard := listener.feed(block))
        settled, busy = min(listener.pending_since, block.end), time.process_time() - began
        if fresh or heard or not events:
            rounds = rounds_of(events)
        for ruled, true in zip(rounds, truth, strict=False):
            closed_at = ruled.right.at + SETTINGS.close_after if ruled.right else np.inf
            if closed_at < settled and true.number not in announced:
                announced[true.number] = ruled
                waits.append(block.end - closed_at + busy)
            if ruled.doubts and ruled is not rounds[-1]:
                answers = answers | {ruled.revealed_at: GivenRuling(true.winner, frozenset(true.faults))}
    last = rounds_of(events)
    both = outcomes(made, [announced.get(ruled.number, ruled) for ruled in last]), outcomes(made, last)
    return [max(pair, key=OUTCOMES.index) for pair in zip(*both, strict=True)]


def outcomes(made: ShoutedGame, rounds: Sequence[Round]) -> list[str]:
    """A dead heat may go to either player."""
    orders = zip(*(play(SETTINGS, order).rounds for order in (made.truth, made.truth[::-1])), strict=True)
    fair = ([(true.winner, true.faults) for true in both] for both in orders)
    return [
        "referred" if ruled.doubts else "right" if (ruled.winner, ruled.faults) in rulings else "wrong"
        for ruled, rulings in zip(rounds, fair, strict=True)
    ]


def short_videos(
    made: ShoutedGame, utterances: Sequence[Utterance]
) -> Iterator[tuple[ShoutedGame, Sequence[Utterance]]]:
    """The game in three parts of eight rounds, without its samples."""
    for part in range(3):
        since, until = 1 + 8 * ROUND_S * part, 1 + 8 * ROUND_S * (part + 1)
        truth, views = ([event for event in own if since <= event.at < until] for own in (made.truth, made.views))
        yield (
            replace(made, truth=truth, views=views, voices={}),
            [one for one in utterances if since <= one.at < until],
        )


def main(
    folder: Annotated[Path, typer.Argument(help="The recordings that docs/model-card.md lists.")],
    part: Annotated[str, typer.Option(help='Tune on "tuning". Quote figures from "trial".')] = "trial",
    tables: Annotated[int, typer.Option(help="Of each source.")] = 8,
    seed: Annotated[int, typer.Option(help="The first table's.")] = 0,
    scene: Annotated[list[str], typer.Option(help='Also "two channels", "remarks" and "talk".')] = SCENES,
    source: Annotated[list[str] | None, typer.Option(help='Also the synthetic "espeak" and "flite".')] = None,
) -> None:
    """Measure the listener on simulated games whose cards and grabs are known."""
    corpus = load(folder, part)
    for name in scene:
        rows, waits = {kind: Counter[str]() for kind in source or SOURCES[part]}, list[float]()
        for kind, counts in rows.items():
            for made in (game(folder, part, kind, name, number, corpus) for number in range(seed, seed + tables)):
                if name == "roll call":
                    counts.update(judge_live(made, waits))
                    continue
                utterances = utterances_in(made, folder)
                for video, own in short_videos(made, utterances) if name == "plain" else [(made, utterances)]:
                    counts.update(outcomes(video, judge_video(video, own)))
        for kind, counts in (rows | {"all": sum(rows.values(), Counter())}).items():
            shares = (f"{counts[key] / counts.total():6.1%} {key} ({counts[key]})" for key in OUTCOMES)
            print(f"{name:<15}{kind:<8}{counts.total():4}", *shares, flush=True)
        if waits:
            print(f"{np.mean(np.array(waits) < 0.5):.1%} of the verdicts came within 0.5 s of the close")


if __name__ == "__main__":
    typer.run(main)
