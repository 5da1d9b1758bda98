"""Measure the listener, for docs/voice.md.

python -m calibration.measuring.voice_trial FOLDER [--part tuning] [--tables N] [--scenes ...] [--kinds ...]
    [--ways ...]

FOLDER is that of voice_speakers, and espeak-ng and flite must be installed. Constants are set on the part "tuning", and
figures are quoted from the part "trial". Delete FOLDER/games after a change to what comes before `Interpreter`.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from calibration.fitting.voice_speakers import load
from referee.pipeline.watching import unvouched
from referee.record import Record
from referee.rules import Cause, Event, Flip, Round, SetFaults, SetWinner, Shout, play
from referee.voice import GivenRuling
from referee.voice.delay import delay
from referee.voice.hearing import Heard
from referee.voice.interpreting import Interpreter
from referee.voice.names import everyday

from .voice_games import ROUND_S, SEATS, SETTINGS, ShoutedGame, game, watched

KINDS = {"tuning": ("espeak", "arabic", "crowd"), "trial": ("espeak", "flite", "piper", "arabic", "digits")}
#: Each scene, with the share of the tables that play it.
SCENES = {"plain": 1, "shouted": 1, "10 dB": 1, "two at once": 1, "two channels": 0.5, "remarks": 0.3}
SCENES |= {"amid talk": 0.3, "talk": 0.15}
#: The ways to judge a scene. "short" is in films of eight rounds, and with "own-words" no stand-in is spelt out.
#: The camera sees no fetch or flip if the listener is "alone", and every one if the table is "watched".
WAYS = {
    "plain": ("none short", "none short watched", "none short watched own-words"),
    "shouted": ("none", "none live", "samples", "samples alone", "shifted"),
    "10 dB": ("samples",),
    "two at once": ("samples",),
    "two channels": ("none",),
}
SHIFTS_S = (-0.2, 0.2)

Ruling = tuple[str | None, tuple[str, ...]]


def judged(made: ShoutedGame, way: str, shift: float = 0.0) -> list[Event]:
    """The record of a game whose cards and grabs are known. Live, every question is answered before the next flip."""
    seen = [event for event in made.truth if not isinstance(event, Shout)] + made.views * ("alone" not in way)
    late = delay(made.knocks + shift, seen)
    heard = [
        replace(one, time=one.time + shift - late, readings=one.readings * ("none" not in way)) for one in made.heard
    ]
    spellings = everyday("en") if "own-words" in way else made.spellings
    interpreter, events = Interpreter(SETTINGS, {} if "none" in way else made.voices, spellings), [*seen]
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


def rounds_of(events: Sequence[Event]) -> Sequence[Round]:
    return play(SETTINGS, [*events, *unvouched(Record(SETTINGS, tuple(events)))]).rounds


def outcomes(made: ShoutedGame, events: Sequence[Event]) -> list[str]:
    """A dead heat may go to either player."""
    fair = zip(*(play(SETTINGS, order).rounds for order in (made.truth, made.truth[::-1])), strict=True)
    return [
        "referred" if ruled.doubts else "right" if _ruling(ruled) in map(_ruling, true) else "wrong"
        for ruled, true in zip(rounds_of(events), fair, strict=True)
    ]


def _ruling(ruled: Round) -> Ruling:
    return ruled.winner, ruled.faults


def answered(made: ShoutedGame, events: Sequence[Event]) -> list[Event]:
    """With as many answers as there are players: to the first questions about a voice, and then to any."""
    events, truth = [*events], play(SETTINGS, made.truth).rounds
    for _ in SETTINGS.players:
        asked = [(ruled, true) for ruled, true in zip(rounds_of(events), truth, strict=True) if ruled.doubts]
        voices = [pair for pair in asked if any(getattr(d, "cause", None) is Cause.WHOSE_VOICE for d in pair[0].doubts)]
        for _, true in (voices or asked)[:1]:
            events += [SetWinner(true.revealed_at, true.winner), SetFaults(true.revealed_at, true.faults)]
    return events


def films(made: ShoutedGame) -> Iterator[ShoutedGame]:
    for first in range(3):
        since, until = 1 + 8 * ROUND_S * first, 1 + 8 * ROUND_S * (first + 1)
        parts: dict[str, Any] = {
            name: [e for e in getattr(made, name) if since <= e.at < until] for name in ("truth", "views", "heard")
        }
        yield replace(made, **parts)


def measure(made: ShoutedGame, way: str) -> dict[str, list[str]]:
    if way == "shifted":
        clean = outcomes(made, judged(made, "samples"))
        shifted = [zip(outcomes(made, judged(made, "samples", shift)), clean, strict=True) for shift in SHIFTS_S]
        return {way: ["same" if one == other else f"now {one}" for pairs in shifted for one, other in pairs]}
    if "watched" in way:
        made = replace(made, views=list(watched(made.truth, np.random.default_rng(len(made.knocks)), flawless=True)))
    rows: dict[str, list[str]] = defaultdict(list)
    for film in films(made) if "short" in way else [made]:
        rows[way] += outcomes(film, events := judged(film, way))
        if "none" in way and "live" not in way:
            rows[f"{way}, answered"] += outcomes(film, answered(film, events))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=KINDS, default="trial")
    parser.add_argument("--tables", type=int, default=4)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
    parser.add_argument("--kinds", nargs="+", choices=sorted({*KINDS["tuning"], *KINDS["trial"]}))
    parser.add_argument("--ways", nargs="+", help="only these, where a scene has them")
    given = parser.parse_args()
    sounds = load(given.folder, given.part)
    for scene in given.scenes:
        for kind in given.kinds or KINDS[given.part]:
            rows: dict[str, Counter[str]] = defaultdict(Counter)
            for number in range(max(round(given.tables * SCENES[scene]), 1)):
                made = game(given.folder, given.part, kind, scene, number, sounds)
                for way in WAYS.get(scene, ("none", "samples")):
                    if way in (given.ways or [way]):
                        for row, found in measure(made, way).items():
                            rows[row].update(found)
            for row, counts in rows.items():
                shares = (f"{count / counts.total():6.1%} {key} ({count})" for key, count in sorted(counts.items()))
                print(f"{scene:<13}{kind:<8}{row:<32}{counts.total():4}", *shares, flush=True)


if __name__ == "__main__":
    main()
