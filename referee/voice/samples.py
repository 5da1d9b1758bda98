"""Enrolment: from a player's recording to their five words."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np

from referee.errors import InputError
from referee.media.files.audio_reader import read_recording
from referee.rules import Figure

from .matcher import KEY_SIZE, MARGIN, ask, encode
from .spectrum import HOP, RATE, STEP_S, decibels, resampled, spectra

LONGEST_RECORDING_S = 60.0
#: A shorter sound is no name.
SHORTEST_WORD_S = 0.1
#: Nor is a longer one, however slowly it is spoken.
LONGEST_WORD_S = 1.5
#: Gaps shorter than the first lie inside a name. The others are tried in turn, for slow and for hurried speakers.
PAUSES_S = (0.25, 0.5, 0.14)
#: A miscount gives every later name to the wrong figure. So a gap that a slow speaker may leave inside a name, as in
#: "le fantôme", parts two names only if it is this share of the usual pause, and it joins two words only if it is less.
PAUSE_SHARE = 0.55
#: A word's edges stand this far above the room.
EDGE_DB = 4.0
#: A word's peak stands this far above the room.
PEAK_DB = 8.0
#: The loudest word must stand this far above the room. In more noise, samples lose what tells people apart.
CLEAR_DB = 24.0
#: Sound this far below a word's peak is its echo.
ECHO_DB = 28.0
#: Sound this far below the loudest word is a breath or another person.
FAINT_DB = 20.0
#: A word is voiced for this long at least, and a click or a knock is not.
VOICED_S = 0.07
#: Sound is kept with its peak at this share of full scale.
PEAK = 0.9

_LONGEST = round(LONGEST_WORD_S / STEP_S)

Span = tuple[int, int]


@dataclass(frozen=True)
class Word:
    """One name as one player says it: 16-bit little-endian samples at RATE, with MARGIN steps of room on each side."""

    pcm: bytes = field(repr=False)

    def __post_init__(self) -> None:
        seconds = len(self.pcm) / 2 / RATE - (2 * MARGIN + 1) * STEP_S
        if len(self.pcm) % 2 or not SHORTEST_WORD_S - STEP_S <= seconds <= LONGEST_WORD_S + STEP_S:
            raise InputError("a voice sample is damaged. Record it again.")

    @classmethod
    def of(cls, samples: np.ndarray) -> "Word":
        return cls((samples * (1 << 15)).round().astype("<i2").tobytes())

    @property
    def samples(self) -> np.ndarray:
        return np.frombuffer(self.pcm, "<i2") / np.float32(1 << 15)


Voice = Mapping[Figure, Word]


def read_voice(path: str | Path) -> Voice:
    """The voice in a sound file of the five names, said with pauses in the order of `Figure`."""
    _, samples, rate = read_recording(Path(path), LONGEST_RECORDING_S)
    try:
        return enrol(samples, rate)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def enrol(samples: np.ndarray, rate: int) -> Voice:
    """The voice in mono samples of the five names, said with pauses in the order of `Figure`."""
    remedy = f"Record the five names ({', '.join(Figure)}) and nothing else, with a second's pause after each."
    return dict(zip(Figure, _words(samples, rate, len(Figure), remedy), strict=True))


def enrol_word(samples: np.ndarray, rate: int) -> Word:
    """The word in mono samples of one name, with a moment of quiet before and after it."""
    return _words(samples, rate, 1, "Say the name once, with a pause before and after it.")[0]


def as_word(samples: np.ndarray) -> Word | None:
    """A burst of a game with its margins, at RATE, kept as a sample is. None if no name is that long or that short."""
    with suppress(InputError):
        return Word.of(samples * (PEAK / abs(samples).max()))
    return None


def _words(samples: np.ndarray, rate: int, count: int, remedy: str) -> list[Word]:
    if samples.ndim != 1 or not RATE // 2 <= rate <= 48 * RATE or len(samples) > LONGEST_RECORDING_S * rate:
        raise InputError(f"The sound must be mono, at {RATE} to {48 * RATE} Hz, and under {LONGEST_RECORDING_S:g} s.")
    sound = resampled(np.nan_to_num(samples.astype(np.float32), posinf=0, neginf=0), rate)
    if len(sound) < SHORTEST_WORD_S * RATE or sound.min() == sound.max():
        raise InputError("The recording is silent. Check that the microphone is on and allowed, and record again.")
    sound = sound - sound.mean()
    # A recording may begin or end on the word itself.
    sound = np.pad(sound * (PEAK / abs(sound).max()), (MARGIN + 1) * HOP)
    power = spectra(sound)
    level = decibels(power.sum(axis=1))
    room = float(np.percentile(level[MARGIN + 1 : -MARGIN - 1], 20 if count > 1 else 10))
    if level.max() < room + CLEAR_DB:
        raise InputError("No word stands out clearly from the noise. Record again in a quieter room, or closer up.")
    usual, slow, hurried = (_spans(power, level, room, pause) for pause in PAUSES_S)
    for spans in usual, slow, hurried:
        if len(spans) == count and _plain(spans, usual) and max(end - start for start, end in spans) <= _LONGEST:
            cuts = (sound[max(start - MARGIN, 0) * HOP : (end + MARGIN + 1) * HOP] for start, end in spans)
            return [Word.of(cut) for cut in cuts]
    raise InputError(f"{_fault(slow if len(usual) == count else usual, count)} {remedy}")


def _plain(names: list[Span], words: list[Span]) -> bool:
    """Whether the pauses between these names are plainly longer than the gaps between the words inside them."""
    pauses = _gaps(names)
    if not pauses:
        return True
    least = PAUSE_SHARE * float(np.median(pauses))
    inner = sorted(_gaps(words))[: max(len(words) - len(names), 0)]
    return min(pauses) >= min(least, PAUSES_S[1]) and max(inner, default=0) < least


def _gaps(spans: list[Span]) -> list[float]:
    return [(start - end) * STEP_S for (_, end), (start, _) in pairwise(spans)]


def _spans(power: np.ndarray, level: np.ndarray, room: float, pause_s: float) -> list[Span]:
    """The steps of each word."""
    sounding = np.flatnonzero(level > max(room + EDGE_DB, level.max() - FAINT_DB - ECHO_DB / 2))
    spans = []
    for run in np.split(sounding, np.flatnonzero(np.diff(sounding) * STEP_S > pause_s) + 1):
        peak = level[run].max()
        start, last = run[level[run] > peak - ECHO_DB][[0, -1]]
        if peak > room + PEAK_DB and (last + 1 - start) * STEP_S >= SHORTEST_WORD_S:
            heard = encode(power[max(start - MARGIN, 0) : last + 1 + MARGIN])
            if ask(heard, np.zeros(KEY_SIZE, np.float32)).voiced.sum() * STEP_S >= VOICED_S:
                spans.append((int(start), int(last) + 1))
    loudest = max((level[start:end].max() for start, end in spans), default=0)
    return [(start, end) for start, end in spans if level[start:end].max() > loudest - FAINT_DB]


def _fault(spans: list[Span], count: int) -> str:
    times = [f"{max(start - MARGIN, 0) * STEP_S:.1f}" for start, _ in spans]
    for time, (start, end) in zip(times, spans, strict=True):
        if end - start > _LONGEST:
            return f"The sound at {time} s lasts {(end - start) * STEP_S:.1f} s, which is too long for a name."
    if not spans:
        return "No word was heard."
    if len(spans) == count:
        return "The pauses are too short or too uneven to tell the names apart."
    return f"{len(spans)} word{'s were' if spans[1:] else ' was'} heard, not {count} (at {', '.join(times)} s)."
