"""Simulated rooms, and what is heard in them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from calibration.training.listener.acoustics import (
    add,
    gain,
    knock_sound,
    laugh,
    noise,
    normalise_power,
    onset_of,
    reverberate,
    smooth_noise,
)
from calibration.training.listener.corpus import Corpus
from referee.errors import InputError
from referee.rules import Event, Figure, Release, Shout
from referee.voice import Voice, Word, enrol_word
from referee.voice.model import RATE

from .tables import SpeakerGroup

#: Shouts are this much louder than talk.
OVER_TALK_DB = 6.0
#: Sound takes this long from one of a phone's microphones to the other, and players lean this many hours either way.
ACROSS_S, LEAN_HOURS = 0.0004, 0.3


class RoomCondition(NamedTuple):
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


PLAIN = RoomCondition("plain", 0.2, 25, (0.3, 0.4), (12, 18), 0)
SHOUTED = RoomCondition("shouted", 1, 25)
NOISY = RoomCondition("10 dB", 1, 10)


def played(
    table: SpeakerGroup,
    events: Sequence[Event],
    room: RoomCondition,
    background: np.ndarray,
    rng: Generator,
    seats: Mapping[str, float] | None = None,
) -> np.ndarray:
    """The shouts, which differ by up to 6 dB, and the knocks of figures. With `seats` there are two channels."""
    sound, echo = np.array([background, background[::-1]][: 2 if seats else 1]), room.echo(rng)
    for event in events:
        if isinstance(event, Shout):
            part = table.shout(event.player, event.figure, rng.uniform(0, room.effort)) * gain(rng.uniform(-3, 3))
        elif isinstance(event, Release):
            part = knock_sound(rng) * gain(rng.uniform(-20, -8))
        else:
            continue
        side = np.sin(np.pi / 6 * (seats[event.player] + rng.normal(0, LEAN_HOURS))) if seats else 0
        for channel, lag in zip(sound, (side * ACROSS_S / 2, -side * ACROSS_S / 2), strict=False):
            turned = np.fft.rfft(part, 2 * RATE) * np.exp(-2j * np.pi * lag * np.fft.rfftfreq(2 * RATE, 1 / RATE))
            add(
                channel,
                reverberate(np.fft.irfft(turned)[: len(part)], rng, *echo),
                int(event.at * RATE) - onset_of(part),
            )
    colour = np.fft.fftshift(np.fft.irfft(10 ** (smooth_noise(rng, 17, 6, room.microphone_db) / 20)))
    return np.squeeze([np.convolve(channel, colour, "same") / 30 for channel in sound]).T.astype(np.float32)


def roll_call(sound: np.ndarray, shouts: Sequence[Shout]) -> dict[str, Voice]:
    """The samples that these shouts give. A word that is refused is said again, and the first that is taken is kept."""
    voices: dict[str, dict[Figure, Word]] = {}
    for shout in shouts:
        if shout.figure not in (own := voices.setdefault(shout.player, {})):
            with suppress(InputError):
                own[shout.figure] = enrol_word(sound[int((shout.at - 0.5) * RATE) :][: 2 * RATE], RATE)
    return dict(voices)


def chatter(table: SpeakerGroup, seconds: int, corpus: Corpus, rng: Generator) -> np.ndarray:
    """Talk, laughter, slams and other noises with hardly a pause, and music for half of the time."""
    length, echo = seconds * RATE, SHOUTED.echo(rng)
    sound = noise("pink", length, corpus, rng) * gain(-SHOUTED.over_db)
    add(sound, noise("music", length // 2, corpus, rng) * gain(-15), length // 2)
    sources: list[tuple[Callable[[], np.ndarray], float]] = [
        (table.chat, -OVER_TALK_DB),
        (lambda: laugh(rng), -3),
        (lambda: knock_sound(rng), 0),
        (lambda: normalise_power(corpus.noises[rng.integers(len(corpus.noises))][: 2 * RATE]), -10),
    ]
    at = RATE
    while at < length:
        make, level = sources[rng.choice(4, p=[0.7, 0.1, 0.15, 0.05])]
        add(sound, reverberate(part := make(), rng, *echo) * gain(level + rng.uniform(-4, 4)), at)
        at += len(part) + int(rng.uniform(-0.2, 1.5) * RATE)
    return sound


def remarks(table: SpeakerGroup, times: np.ndarray, background: np.ndarray, rng: Generator) -> np.ndarray:
    """A remark at each of these times, as loud as a shout."""
    echo = SHOUTED.echo(rng)
    for at in times:
        add(background, reverberate(table.chat()[: 2 * RATE], rng, *echo), int(at * RATE))
    return background
