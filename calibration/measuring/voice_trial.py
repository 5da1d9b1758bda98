"""Measure the listener, for docs/voice.md.

python -m calibration.measuring.voice_trial FOLDER [--part tuning] [--tables N] [--scenes ...] [--kinds ...]

FOLDER is that of voice_recordings, and espeak-ng and flite must be installed. Constants are set on the part "tuning",
and figures are quoted from the part "trial". Delete FOLDER/heard after a change to `Hearing`.
"""

import argparse
import pickle
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from calibration.fitting.voice_recordings import load
from referee.media import Block
from referee.pipeline.detection import missed_event_doubts
from referee.record import Record
from referee.rules import Doubt, Event, Flip, Round, Shout, play
from referee.voice import GivenRuling
from referee.voice.hearing import Heard, Hearing
from referee.voice.interpreting import Interpreter
from referee.voice.spectrum import RATE

from .voice_games import ROUND_S, SEATS, SETTINGS, ShoutedGame, game

KINDS = {"tuning": ("arabic", "crowd", "espeak"), "trial": ("arabic", "digits", "espeak", "flite")}
#: The ways to judge each scene. "short" is in films of eight rounds, and "alone" with no fetch or flip seen.
SCENES = {
    "shouted": ("samples",),
    "10 dB": ("samples",),
    "amid talk": ("samples",),
    "two at once": ("samples",),
    "plain": ("none short",),
    "roll call": ("samples live",),
}
#: A live game is heard in blocks of so many samples.
FRAME = RATE // 25

Ruling = tuple[str | None, tuple[str, ...]]


def heard_in(made: ShoutedGame, path: Path) -> list[Heard | Doubt]:
    """It is kept at that path, since hearing costs more than judging."""
    if not path.exists():
        hearing, seconds = Hearing(made.voices), range(len(made.sound) // RATE)
        found = [one for at in seconds for one in hearing.feed(Block(at, made.sound[at * RATE :][:RATE], RATE))]
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(pickle.dumps([*found, *hearing.finish()]))
    return pickle.loads(path.read_bytes())


def judged(made: ShoutedGame, found: Sequence[Heard | Doubt], way: str) -> list[Event]:
    """The record of a game whose cards and grabs are known. Live, every question is answered before the next flip."""
    seen = [event for event in made.truth if not isinstance(event, Shout)] + made.views * ("alone" not in way)
    heard = [replace(one, readings=one.readings * ("none" not in way)) for one in found if isinstance(one, Heard)]
    interpreter = Interpreter(SETTINGS, {} if "none" in way else made.voices, made.spellings)
    events = [*seen, *(one for one in found if isinstance(one, Doubt))]
    if "live" not in way:
        interpreter.notice(seen)
        return [*events, *interpreter.recall(heard, SEATS)]
    answers: dict[float, GivenRuling] = {}
    truth, timeline = play(SETTINGS, made.truth).rounds, list[Event | Heard]([*seen, *heard])
    for event in sorted(timeline, key=lambda event: event.at):
        if isinstance(event, Heard):
            events += interpreter.hear(event)
            continue
        interpreter.notice([event])
        if isinstance(event, Flip):
            for ruled, true in zip(rounds_of(events), truth, strict=True):
                if ruled.doubts and ruled.revealed_at < event.at:
                    answers[ruled.revealed_at] = GivenRuling(true.winner, frozenset(true.faults))
            events += filter(None, interpreter.reflect(answers))
    return events


def waits(made: ShoutedGame) -> Iterator[float]:
    """How long after each round's close a live verdict can be given, with the time taken to hear the last block."""
    hearing, rounds = Hearing(made.voices), play(SETTINGS, made.truth).rounds
    closes = [played.right.at + SETTINGS.close_after for played in rounds if played.right]
    for first in range(0, len(made.sound), FRAME):
        block, began = Block(first / RATE, made.sound[first : first + FRAME], RATE), time.process_time()
        hearing.feed(block)
        while closes and closes[0] < min(hearing.pending_since, block.end):
            yield block.end - closes.pop(0) + time.process_time() - began


def rounds_of(events: Sequence[Event]) -> Sequence[Round]:
    return play(SETTINGS, [*events, *missed_event_doubts(Record(SETTINGS, tuple(events)))]).rounds


def outcomes(made: ShoutedGame, events: Sequence[Event]) -> list[str]:
    """A dead heat may go to either player."""
    fair = zip(*(play(SETTINGS, order).rounds for order in (made.truth, made.truth[::-1])), strict=True)
    return [
        "referred" if ruled.doubts else "right" if _ruling(ruled) in map(_ruling, true) else "wrong"
        for ruled, true in zip(rounds_of(events), fair, strict=True)
    ]


def _ruling(ruled: Round) -> Ruling:
    return ruled.winner, ruled.faults


def films(made: ShoutedGame, found: Sequence[Heard | Doubt]) -> Iterator[tuple[ShoutedGame, Sequence[Heard | Doubt]]]:
    for first in range(3):
        since, until = 1 + 8 * ROUND_S * first, 1 + 8 * ROUND_S * (first + 1)
        truth, views = ([event for event in own if since <= event.at < until] for own in (made.truth, made.views))
        yield replace(made, truth=truth, views=views), [one for one in found if since <= one.at < until]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=KINDS, default="trial")
    parser.add_argument("--tables", type=int, default=8, help="of each kind")
    parser.add_argument("--scenes", nargs="+", default=list(SCENES), help='also "two channels", "remarks" and "talk"')
    parser.add_argument("--kinds", nargs="+", help="the real voices by default")
    parser.add_argument("--ways", nargs="+", help="in place of each scene's own")
    given = parser.parse_args()
    corpus = load(given.folder, given.part)
    for scene in given.scenes:
        for way in given.ways or SCENES.get(scene, ("none", "samples")):
            rows = {kind: Counter[str]() for kind in given.kinds or KINDS[given.part][:2]}
            waited: list[float] = []
            for kind, number in product(rows, range(given.tables)):
                made = game(given.folder, given.part, kind, scene, number, corpus)
                found = heard_in(made, given.folder / "heard" / f"{given.part} {kind} {scene} {number}.pickle")
                waited += waits(made) if "live" in way else ()
                for film, own in films(made, found) if "short" in way else [(made, found)]:
                    rows[kind].update(outcomes(film, judged(film, own, way)))
            for kind, counts in (rows | {"all": sum(rows.values(), Counter())}).items():
                shares = (f"{count / counts.total():6.1%} {key} ({count})" for key, count in sorted(counts.items()))
                print(f"{scene:<13}{way:<14}{kind:<8}{counts.total():4}", *shares, flush=True)
            if waited:
                print(f"{sum(wait < 0.5 for wait in waited) / len(waited):.1%} were heard within 0.5 s of the close")


if __name__ == "__main__":
    main()
