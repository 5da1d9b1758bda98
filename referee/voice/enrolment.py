"""Enrolment: from a player's recording to their five words."""

from collections.abc import Mapping
from itertools import combinations, pairwise, permutations
from pathlib import Path

import numpy as np

from referee.errors import InputError
from referee.media.audio import Block, resampled
from referee.media.files.audio_reader import read_recording
from referee.rules import Cause, Figure, Reason

from .model import RATE, levels_db, normalise, word_similarity
from .utterances import LONGEST_WORD_S, MARGIN, SHORTEST_WORD_S, Voice, Word, embed_sample

LONGEST_RECORDING_S = 60.0
#: Levels are measured in steps of this length.
STEP_S = 0.02
#: The shortest pauses between names that are tried in turn: for usual, slow and hurried speakers.
PAUSES_S = (0.25, 0.5, 0.14)
#: A gap separates two names if it is at least this share of the median pause. A shorter one may lie inside a name,
#: as in "le fantôme".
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
#: The network gives a word this logit at least, and a click or a knock less.
SPOKEN_LOGIT = -1.0
#: From these cosines up, two embeddings of words, or of voices, are as alike as two takes by one person.
WORDS_ALIKE, VOICES_ALIKE = 0.8, 0.75
#: Two players sound too alike if this many of their words do.
ALIKE_WORDS = 3
#: Anything lower is hum or rumble, and is filtered out.
LOWEST_HZ = 70

_HOP, _MARGIN, _LONGEST = round(STEP_S * RATE), round(MARGIN / RATE / STEP_S), round(LONGEST_WORD_S / STEP_S)

Span = tuple[int, int]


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


def likeness_warnings(voices: Mapping[str, Voice]) -> list[Reason]:
    """Warn of samples that the listener could confuse. A voice may lack words, as it does halfway through enrolment."""
    utterances = {
        (player, figure): embed_sample(word) for player, own in voices.items() for figure, word in own.items()
    }

    def alike(one: tuple[str, Figure], other: tuple[str, Figure], voice: bool = False) -> bool:
        if not ((mine := utterances.get(one)) and (theirs := utterances.get(other))):
            return False
        same_voice = normalise(mine.voice) @ normalise(theirs.voice) > VOICES_ALIKE
        return bool(word_similarity(mine.word, theirs.word) > WORDS_ALIKE and (same_voice or not voice))

    warnings = [
        Reason(Cause.WORDS_ALIKE, player=player, figure=one, other_figure=other)
        for player in voices
        for one, other in combinations(Figure, 2)
        if alike((player, one), (player, other))
    ]
    for one, other in combinations(voices, 2):
        if sum(alike((one, figure), (other, figure), voice=True) for figure in Figure) >= ALIKE_WORDS:
            warnings.append(Reason(Cause.VOICES_ALIKE, player=one, other_player=other))
        warnings += [
            Reason(Cause.WORDS_CROSSED, player=one, figure=mine, other_player=other, other_figure=theirs)
            for mine, theirs in permutations(Figure, 2)
            if alike((one, mine), (other, theirs))
        ]
    return warnings


def _words(samples: np.ndarray, rate: int, count: int, remedy: str) -> list[Word]:
    if samples.ndim != 1 or not RATE // 2 <= rate <= 48 * RATE or len(samples) > LONGEST_RECORDING_S * rate:
        raise InputError(f"The sound must be mono, at {RATE} to {48 * RATE} Hz, and under {LONGEST_RECORDING_S:g} s.")
    samples = np.nan_to_num(samples.astype(np.float32), posinf=0, neginf=0)
    if len(samples) < SHORTEST_WORD_S * rate or samples.min() == samples.max():
        raise InputError("The recording is silent. Check that the microphone is on and allowed, and record again.")
    sound = np.concatenate([block.samples for block in resampled([Block(0, samples, rate)], RATE)])
    high_pass = 1 - np.exp(-((np.fft.rfftfreq(len(sound), 1 / RATE) / LOWEST_HZ) ** 2))
    sound = np.fft.irfft(np.fft.rfft(sound) * high_pass, len(sound))
    sound = np.pad(sound / (abs(sound).max() + 1e-9), _MARGIN * _HOP)  # It may begin or end on the word itself.
    level = levels_db(sound, _HOP)
    room = float(np.percentile(level[_MARGIN:-_MARGIN], 20 if count > 1 else 10))
    if level.max() < room + CLEAR_DB:
        raise InputError("No word stands out clearly from the noise. Record again in a quieter room, or closer up.")
    usual, slow, hurried = (_spans(sound, level, room, pause) for pause in PAUSES_S)
    for spans in usual, slow, hurried:
        if len(spans) == count and _are_distinct(spans, usual) and max(end - start for start, end in spans) <= _LONGEST:
            return [_cut(sound, *span) for span in spans]
    raise InputError(f"{_explain(slow if len(usual) == count else usual, count)} {remedy}")


def _cut(sound: np.ndarray, start: int, end: int) -> Word:
    return Word.of(sound[max(start - _MARGIN, 0) * _HOP : (end + _MARGIN) * _HOP])


def _are_distinct(names: list[Span], words: list[Span]) -> bool:
    """Whether the pauses between these names are clearly longer than the gaps between the words inside them."""
    pauses = _gaps(names)
    if not pauses:
        return True
    least = PAUSE_SHARE * float(np.median(pauses))
    inner = sorted(_gaps(words))[: max(len(words) - len(names), 0)]
    return min(pauses) >= min(least, PAUSES_S[1]) and max(inner, default=0) < least


def _gaps(spans: list[Span]) -> list[float]:
    return [(start - end) * STEP_S for (_, end), (start, _) in pairwise(spans)]


def _spans(sound: np.ndarray, level: np.ndarray, room: float, pause_s: float) -> list[Span]:
    """The steps of each word."""
    sounding = np.flatnonzero(level > max(room + EDGE_DB, level.max() - FAINT_DB - ECHO_DB / 2))
    spans = []
    for run in np.split(sounding, np.flatnonzero(np.diff(sounding) * STEP_S > pause_s) + 1):
        peak = level[run].max()
        start, last = run[level[run] > peak - ECHO_DB][[0, -1]]
        clear = peak > room + PEAK_DB and (last + 1 - start) * STEP_S >= SHORTEST_WORD_S
        if clear and (last - start >= _LONGEST or embed_sample(_cut(sound, start, last + 1)).logit > SPOKEN_LOGIT):
            spans.append((int(start), int(last) + 1))
    loudest = max((level[start:end].max() for start, end in spans), default=0)
    return [(start, end) for start, end in spans if level[start:end].max() > loudest - FAINT_DB]


def _explain(spans: list[Span], count: int) -> str:
    times = [f"{max(start - _MARGIN, 0) * STEP_S:.1f}" for start, _ in spans]
    for time, (start, end) in zip(times, spans, strict=True):
        if end - start > _LONGEST:
            return f"The sound at {time} s lasts {(end - start) * STEP_S:.1f} s, which is too long for a name."
    if not spans:
        return "No word was heard."
    if len(spans) == count:
        return "The pauses are too short or too uneven to tell the names apart."
    return f"{len(spans)} word{'s were' if spans[1:] else ' was'} heard, not {count} (at {', '.join(times)} s)."
