"""Simulated games: what happens in them, what a camera would make of it, and how they sound."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from numpy.random import Generator

from calibration.cache import cached
from calibration.training.listener.acoustics import NOISES, gain, noise
from calibration.training.listener.corpus import Corpus
from referee.rules import Card, Event, Figure, Flip, Grab, Item, Release, Settings, Shout, Variant, View, play
from referee.voice import Voice
from referee.voice.model import RATE
from referee.voice.names import Pronunciation

from .rooms import NOISY, PLAIN, SHOUTED, chatter, played, remarks, roll_call
from .tables import PLAYERS, flite, recorded, synthetic

SETTINGS, SEATS = Settings(PLAYERS, Variant.TWO, deck_size=200), dict(zip(PLAYERS, (4, 8, 12), strict=True))
#: In each round: its length, and how long after the flip people answer, put a figure back, and fetch the card.
ROUND_S, ANSWER_S, BACK_S, FETCH_S = 5.0, 1.3, 3.0, 3.9
TALK_S, TALK_ROUND_S = 600, 8.0
GAPS_S = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
#: The share of fetches and of flips that the camera sees, and that it gives to a player drawn by lot.
FETCHES, FLIPS = (0.85, 0.04), (0.7, 0.15)
#: Players give the card to somebody drawn by lot in this share of the rounds, and in that of the near ties.
MISTAKEN, MISTAKEN_IN_A_TIE, TIE_S = 0.01, 0.5, 0.08
ROOMS = {"plain": PLAIN, "10 dB": NOISY}

Script = tuple[Card, list[Shout | Grab]]


@dataclass
class ShoutedGame:
    name: str
    truth: list[Event]
    views: list[Event]
    voices: dict[str, Voice]
    pronunciations: list[Pronunciation]
    sound: np.ndarray


def card(answer: Figure, direct: bool = True) -> Card:
    a, b, c, d = (figure for figure in Figure if figure != answer)
    return Card(Item(answer, answer.colour) if direct else Item(c, d.colour), Item(a, b.colour))


def two_shouts(gap: float, same: bool, rng: Generator) -> list[Shout]:
    """Two players' shouts, of one name or of two."""
    one, other = (PLAYERS[index] for index in rng.permutation(3)[:2])
    first, second = (list(Figure)[index] for index in rng.permutation(5)[:2])
    return [Shout(ANSWER_S, one, first), Shout(ANSWER_S + gap, other, first if same else second)]


def eight_rounds(rng: Generator) -> list[Script]:
    """Seven hold a shout, and two a chorus."""
    scripts: list[Script] = []
    for _ in range(2):
        chorus = two_shouts(rng.uniform(0.15, 0.3), True, rng)
        scripts.append((card(chorus[0].figure), [*chorus]))
    wrong, right = two_shouts(rng.uniform(0.6, 0.9), False, rng)
    scripts.append((card(right.figure), [wrong, right]))
    for situation in range(5):
        shout, other = two_shouts(0, False, rng)
        cases: list[tuple[bool, list[Shout | Grab]]] = [
            (True, [shout]),
            (True, [Grab(ANSWER_S - 0.3, other.player, shout.figure), shout]),
            (False, [shout, Grab(ANSWER_S + 0.5, other.player, shout.figure)]),
            (True, [shout, Grab(ANSWER_S + 0.15, shout.player, shout.figure)]),
            (False, [Grab(ANSWER_S, shout.player, shout.figure)]),
        ]
        scripts.append((card(shout.figure, cases[situation][0]), cases[situation][1]))
    return [scripts[index] for index in rng.permutation(8)]


def script_rounds(scene: str, rng: Generator) -> list[Script]:
    if scene == "two at once":
        pairs = [two_shouts(gap, same, rng) for gap in GAPS_S for same in (True, True, False)]
        return [(card(both[0].figure), [*both]) for both in pairs]
    if scene in ("talk", "remarks"):
        at, count = (TALK_ROUND_S - 1, TALK_S // TALK_ROUND_S) if scene == "talk" else (BACK_S - 0.2, 24)
        shouts = [two_shouts(0, False, rng)[0] for _ in range(int(count))]
        return [(card(shout.figure, False), [Grab(at, shout.player, shout.figure)]) for shout in shouts]
    return [script for _ in range(3) for script in eight_rounds(rng)]


def timed_events(scripts: Sequence[Script], every_s: float, rng: Generator) -> Iterator[Event]:
    for number, (shown, attempts) in enumerate(scripts):
        yield Flip(at := 1 + number * every_s, shown, evidence={"corners": [[0, 0]]})
        for attempt in attempts:
            yield replace(attempt, at=at + attempt.at)
            if isinstance(attempt, Grab) and attempt.at < ANSWER_S + 1:
                yield Release(at + BACK_S + rng.uniform(-0.2, 0.1), attempt.player, attempt.figure)


def camera_views(truth: Sequence[Event], rng: Generator, flawless: bool = False) -> Iterator[View]:
    """Hands at the card, as fallible players and a camera would give them, which may be `flawless`."""
    flipper = PLAYERS[0]
    for ruled in play(SETTINGS, truth).rounds:
        shouts = [attempt.at for attempt in ruled.attempts if isinstance(attempt, Shout)]
        tie = len(shouts) > 1 and shouts[1] - shouts[0] < TIE_S
        mistaken = rng.random() < (MISTAKEN_IN_A_TIE if tie else MISTAKEN)
        believed = str(rng.choice(PLAYERS)) if mistaken else ruled.next_flipper or flipper
        for after, player, (seen, astray) in (
            (0, flipper, FLIPS),
            (FETCH_S, believed if ruled.winner else flipper, FETCHES),
        ):
            if rng.random() < seen or flawless:
                hand = [str(rng.choice(PLAYERS)) if rng.random() < astray * (not flawless) else player, 0, 0]
                yield View(ruled.revealed_at + after, {"hands": [hand], "px_per_mm": 1})
        flipper = believed


def game(folder: Path, part: str, kind: str, scene: str, number: int, corpus: Corpus) -> ShoutedGame:
    """It is kept in the folder, since it is slow to make."""
    path = folder / "games" / f"{part} {kind} {scene} {number}.pickle"
    return cached(path, _simulate, path, part, kind, scene, number, corpus)


def _simulate(path: Path, part: str, kind: str, scene: str, number: int, corpus: Corpus) -> ShoutedGame:
    rng = np.random.default_rng(zlib.crc32(path.name.encode()))
    if kind in ("espeak", "flite"):
        table = synthetic(part, rng) if kind == "espeak" else flite(rng)
    else:
        table = recorded(kind, corpus, rng)
    scripts, every_s = script_rounds(scene, rng), TALK_ROUND_S if scene == "talk" else ROUND_S
    truth, room, seconds = (
        list(timed_events(scripts, every_s, rng)),
        ROOMS.get(scene, SHOUTED),
        int(len(scripts) * every_s) + 1,
    )
    if scene in ("talk", "amid talk"):
        background = chatter(table, seconds, corpus, rng)
    else:
        background = noise(NOISES[number % 5] if room is NOISY else "pink", seconds * RATE, corpus, rng) * gain(
            -room.over_db
        )
    flips = [flip.at for flip in truth if isinstance(flip, Flip)]
    if scene in ("remarks", "interjections"):
        background = remarks(table, np.add(flips[1::2] if scene == "remarks" else flips[1::4], 0.4), background, rng)
    if scene == "roll call":  # It comes after the game in the sound, so that the room and the microphone are the same.
        names = enumerate([*product(PLAYERS, Figure)] * 3)
        called = [Shout(seconds + 1 + 2 * index, player, figure) for index, (player, figure) in names]
        quiet = noise("pink", (2 * len(called) + 2) * RATE, corpus, rng) * gain(-30)
        sound = played(table, [*truth, *called], room, np.r_[background, quiet], rng)
        table.voices, sound = roll_call(sound, called), sound[: seconds * RATE]
    else:
        sound = played(table, truth, room, background, rng, SEATS if scene == "two channels" else None)
    return ShoutedGame(path.stem, truth, list(camera_views(truth, rng)), table.voices, table.pronunciations, sound)
