"""The rooms of voice_trial, and what is heard in them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from referee.rules import Shout
from referee.voice.spectrum import RATE

from .voice_corpus import Corpus
from .voice_scenes import add, echoed, gain, noise, slam, unit, wander
from .voice_tables import Table, laugh

LEAD_S, SCENE_S = 1.5, 3.8
#: Shouts are this much louder than talk.
OVER_TALK_DB = 6.0


class Room(NamedTuple):
    name: str
    effort: float
    """The most that players raise their voices."""
    over_db: float
    """Shouts over the noise."""
    decay_s: tuple[float, float] = (0.3, 0.6)
    direct_db: tuple[float, float] = (0.0, 8.0)
    """A voice over its echo."""
    microphone_db: float = 2.5
    """How far each part of the microphone's range strays from that of the one that took the samples."""

    def echo(self, rng: Generator) -> tuple[float, float]:
        return rng.uniform(*self.decay_s), rng.uniform(*self.direct_db)


PLAIN = Room("plain", 0.2, 25, (0.3, 0.4), (12, 18), 0)
SHOUTED = Room("shouted", 1, 25)
NOISY = Room("10 dB", 1, 10)


def scene(table: Table, shouts: Sequence[Shout], room: Room, kind: str, corpus: Corpus, rng: Generator) -> np.ndarray:
    """These shouts over that kind of noise. Two differ by up to 6 dB."""
    sound, echo = noise(kind, int(SCENE_S * RATE), corpus, rng) * gain(-room.over_db), room.echo(rng)
    for shout in shouts:
        word = echoed(table.shout(shout.player, shout.figure, rng.uniform(0, room.effort)), rng, *echo)
        add(sound, word * gain(rng.uniform(-3, 3) if shouts[1:] else 0), int(shout.at * RATE))
    bins = np.fft.rfft(sound)
    return np.fft.irfft(bins * 10 ** (wander(rng, len(bins), 6, room.microphone_db) / 20)) / 30


def chatter(table: Table, shouts: Sequence[Shout], seconds: int, corpus: Corpus, rng: Generator) -> np.ndarray:
    """Talk, laughter, slams and other noises with hardly a pause, and music for half of the time."""
    length, echo = seconds * RATE, SHOUTED.echo(rng)
    sound = noise("pink", length, corpus, rng) * gain(-SHOUTED.over_db)
    add(sound, noise("music", length // 2, corpus, rng) * gain(-15), length // 2)
    sources: list[tuple[Callable[[], np.ndarray], float]] = [
        (table.chat, -OVER_TALK_DB),
        (lambda: laugh(rng), -3),
        (lambda: slam(rng), 0),
        (lambda: unit(corpus.noises[rng.integers(len(corpus.noises))][: 2 * RATE]), -10),
    ]
    at = RATE
    while at < length:
        make, level = sources[rng.choice(4, p=[0.7, 0.1, 0.15, 0.05])]
        add(sound, echoed(part := make(), rng, *echo) * gain(level + rng.uniform(-4, 4)), at)
        at += len(part) + int(rng.uniform(-0.2, 1.5) * RATE)
    for shout in shouts:
        add(sound, echoed(table.shout(shout.player, shout.figure, rng.random()), rng, *echo), int(shout.at * RATE))
    return sound / 30
