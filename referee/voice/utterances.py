"""An utterance as the network hears it, before anything is known of the game, and a word as a profile stores it."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from referee.errors import InputError
from referee.rules import Figure

from .direction import direction
from .model import ANCHOR, RATE, STEP, STEP_S, WINDOW, Outputs, describe, find_onsets, levels_db, sigmoid

#: A stored word has this many samples of the room on each side.
MARGIN = 4 * STEP
#: A name lasts between these times, however it is spoken.
SHORTEST_WORD_S, LONGEST_WORD_S = 0.1, 1.5
#: A word is stored with its peak at this share of full scale.
PEAK = 0.9
#: People cannot agree on the start of a word more closely than this, however sure the network is.
MIN_ERROR_S = 0.012


@dataclass(frozen=True)
class Word:
    """One name as one player says it: 16-bit little-endian samples at RATE, with a MARGIN on each side."""

    pcm: bytes = field(repr=False)

    def __post_init__(self) -> None:
        seconds = (len(self.pcm) / 2 - 2 * MARGIN) / RATE
        if len(self.pcm) % 2 or not SHORTEST_WORD_S - 0.01 < seconds < LONGEST_WORD_S + 0.05:
            raise InputError("a voice sample is damaged. Record it again.")

    @classmethod
    def of(cls, samples: np.ndarray) -> "Word":
        return cls((samples * (PEAK * (1 << 15) / (abs(samples).max() + 1e-9))).round().astype("<i2").tobytes())

    @property
    def samples(self) -> np.ndarray:
        return np.frombuffer(self.pcm, "<i2") / np.float32(1 << 15)


Voice = Mapping[Figure, Word]


@dataclass(frozen=True, eq=False)
class Utterance:
    """A word that is said on its own. It starts `at` that time, with a mean error of `error_s`."""

    at: float
    error_s: float
    length_s: float
    logit: float
    """The network's log odds that there is such an utterance at all."""
    second_logit: float
    """Its log odds that another voice joins in."""
    word: np.ndarray
    voice: np.ndarray
    peak_db: float
    room_db: float
    direction: np.ndarray
    sound: Word | None
    """None if it could not serve as a sample."""
    joining_logit: float | None = None
    """If this one overlaps an earlier utterance, that one's `second_logit`."""

    @property
    def is_likely(self) -> bool:
        return self.logit > 0 and self.joining_logit is None


def _start_error_s(log_error: float) -> float:
    return math.hypot(math.exp(log_error) * STEP_S, MIN_ERROR_S)


def decode_outputs(outputs: Outputs, channels: np.ndarray, anchor_at: float) -> Utterance:
    """The utterance that the network describes in a (channels, WINDOW) window, whose anchor is at that time."""
    logit, start, log_error, length = outputs.first.tolist()
    first, count = ANCHOR + round(min(max(start, -2), 4) * STEP), round(max(length * STEP, SHORTEST_WORD_S * RATE))
    samples, sound = channels.mean(axis=0), None
    if sigmoid(outputs.second[0]) < 0.5 and first + count <= WINDOW:
        with suppress(InputError):
            sound = Word.of(samples[first - MARGIN : first + count + MARGIN])
    return Utterance(
        at=anchor_at + (first - ANCHOR) / RATE,
        error_s=_start_error_s(log_error),
        length_s=count / RATE,
        logit=logit,
        second_logit=float(outputs.second[0]),
        word=outputs.word,
        voice=outputs.voice,
        peak_db=float(levels_db(samples[first : first + count]).max()),
        room_db=float(np.median(levels_db(samples[:first]))),
        direction=direction(channels[:, first : first + count]),
        sound=sound,
    )


def second_voice(outputs: Outputs, first: Utterance, anchor_at: float) -> Utterance:
    """The utterance that joins the first in its window. Nothing is known of its word or its voice."""
    logit, start, log_error, _ = outputs.second.tolist()
    timed = replace(first, at=max(anchor_at + start * STEP_S, first.at + 0.001), error_s=_start_error_s(log_error))
    blank = replace(timed, word=0 * first.word, voice=0 * first.voice, sound=None)
    return replace(blank, logit=logit, joining_logit=logit)


@lru_cache(maxsize=128)
def embed_sample(word: Word) -> Utterance:
    """The utterance in a stored word. A first pass finds its start, which may follow a breath or a faint sound."""
    padded = np.pad(word.samples, (ANCHOR - MARGIN, 2 * WINDOW))
    onsets = find_onsets(padded[:WINDOW])[ANCHOR // STEP :][:8]
    window = padded[int(np.argmax(onsets > onsets.max() - 1)) * STEP :][:WINDOW]
    return decode_outputs(describe(window), window[None], -np.inf)
