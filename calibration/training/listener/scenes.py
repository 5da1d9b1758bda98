"""Synthetic scenes, one window long: utterances, overlaps, talk, laughter, knocks, music and echo."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import fft

from referee.voice.model import ANCHOR, RATE, STEP, WINDOW, levels_db

from .acoustics import (
    NOISES,
    add,
    gain,
    knock_sound,
    laugh,
    noise,
    normalise_power,
    onset_of,
    resynthesise,
    reverberate,
    smooth_noise,
)
from .corpus import Take, load
from .synthesis import synthesised

#: How often each source of speakers is drawn.
SOURCES = {
    "ocean": 0.33,
    "crowd": 0.19,
    "written": 0.15,
    "unwritten": 0.08,
    "arabic": 0.12,
    "espeak": 0.1,
    "piper": 0.03,
}
#: A speaker who is played at each of these speeds counts as another person.
SPEEDS = (1.0, 0.9, 1.11)
#: The utterance that a window describes starts within NEAR_S of its anchor. A second starts within JOINS_S of that.
NEAR_S, JOINS_S = 0.11, 0.34
#: Sound from up to LEAD samples before a window echoes into it.
SIZE = 12288
LEAD = SIZE - WINDOW

Item = TypeVar("Item")
#: A speaker's name, and one of their recordings.
Spoken = tuple[str, Take]


class Utterance(NamedTuple):
    """Its start counts from the window's anchor."""

    start_s: float
    length_s: float
    phones: str
    speaker: int


class Scene(NamedTuple):
    """`utterances` are in time order. `described` has the one at the anchor, if any, and any that joins it."""

    samples: np.ndarray
    utterances: list[Utterance]
    described: list[Utterance]


class Scenes:
    def __init__(self, folder: Path) -> None:
        corpus, synthetic = load(folder, "training"), synthesised(folder)
        self._speakers, self.rng = corpus.speakers | synthetic.speakers, (rng := np.random.default_rng(0))
        self._numbers = {speaker: number for number, speaker in enumerate(self._speakers)}
        self._sources: dict[str, list[str]] = defaultdict(list)
        self._takes_of_word: dict[str | None, list[Spoken]] = defaultdict(list)
        for speaker, takes in self._speakers.items():
            self._sources[speaker.split()[0]] += [speaker] * round(len(takes) ** 0.5)
            for take in takes:
                self._takes_of_word[take.phones].append((speaker, take))
        self.people, self.words = len(self._speakers) * len(SPEEDS), sorted(filter(None, self._takes_of_word))
        # The few fluent speakers are drawn about as often as the many learners of speechocean762.
        fluent = [own for name, own in corpus.talk.items() if not name.startswith("ocean")]
        self._talk = [*corpus.talk.values(), *fluent * 16, *[synthetic.talk["espeak"]] * 40]
        self._clatter = [*(knock_sound(rng) for _ in range(300)), *(laugh(rng) for _ in range(100))]
        self._clatter += [normalise_power(samples[: 2 * RATE]) for samples in corpus.noises] * 3
        self._noises = [np.concatenate([noise(kind, 3 * RATE, corpus, rng) for _ in range(100)]) for kind in NOISES]
        self._echoes = [self._echo(rng.uniform(0.15, 0.7), rng.triangular(-3, 3, 22)) for _ in range(2000)]
        self._microphones = [self._microphone() for _ in range(2000)]

    def pick(self, among: Sequence[Item]) -> Item:
        return among[int(self.rng.integers(len(among)))]

    def anybody(self, source: str | None = None) -> Spoken:
        source = source or list(SOURCES)[self.rng.choice(len(SOURCES), p=list(SOURCES.values()))]
        speaker = self.pick(self._sources[source])
        return speaker, self.pick(self._speakers[speaker])

    def same_word(self, said: Spoken) -> Spoken:
        """Another recording of that word if there is one, by anybody."""
        return self.pick(self._takes_of_word.get(said[1].phones or None, [said]))

    def with_utterance(self, said: Spoken, easy: bool = False) -> Scene:
        """An utterance at the anchor, perhaps among others. An `easy` one is alone in a quiet room, like a sample."""
        return self._mix(self._script(said, float(np.clip(self.rng.normal(0, 0.03), -0.1, 0.1)), easy), [], easy)

    def without_utterance(self) -> Scene:
        """The anchor is just before an utterance, or on a later syllable, on talk, or on a noise."""
        rng = self.rng
        if (draw := rng.random()) < 0.25:
            return self._mix(self._script(self.some_word(0.2), NEAR_S + 0.02 + 0.75 * rng.random() ** 2), [])
        if draw < 0.65:
            script = self._script(self.some_word(0.4), 0.0)
            _, samples, utterance = script[0]
            shift = utterance.start_s - self._rise(samples, onset_of(samples) + 3 * STEP)
            return self._mix([(at + shift, samples, one) for at, samples, one in script], [])
        part = self._sentence() if draw < 0.88 else self.pick(self._clatter)
        at = onset_of(part) / RATE if rng.random() < 0.55 else self._rise(part, 0)
        return self._mix([], [(rng.normal(0, 0.03) - at, part)] * (draw < 0.99))

    def _script(self, said: Spoken, start: float, easy: bool = False) -> list[tuple[float, np.ndarray, Utterance]]:
        """That take at that time, and perhaps others by rivals: joining in, earlier, or later."""
        rng, script = self.rng, [(start, said)]
        if not easy and (draw := rng.random()) < 0.42:
            low, high, sign = (0, JOINS_S, 1) if draw < 0.27 else (0.1, 0.8, -1) if draw < 0.38 else (JOINS_S, 0.8, 1)
            script.append((start + sign * rng.uniform(low, high), self._rival(said)))
            if rng.random() < 0.06:
                script.append((start + rng.uniform(0.1, 0.5), self._rival(said)))
        return [(at, *self._perform(own, easy)) for at, own in script]

    def _rise(self, samples: np.ndarray, earliest: int) -> float:
        """The time of a step after sample `earliest`. The more the level rises there, the likelier it is."""
        levels = levels_db(np.pad(samples, (0, earliest + 2 * STEP)), STEP // 2)[earliest // (STEP // 2) :]
        odds = np.maximum(levels[2:] - np.maximum(levels[:-2], levels.max() - 25), 0) ** 2 + (levels[2:] > -60) + 1e-3
        return (earliest + (self.rng.choice(len(odds), p=odds / odds.sum(dtype=float)) + 1) * STEP / 2) / RATE

    def _rival(self, said: Spoken) -> Spoken:
        """Another speaker, mostly of the same word. One of the same source is harder to tell apart."""
        other = self.same_word(said) if self.rng.random() < 0.6 else said
        while other[0] == said[0]:
            other = self.anybody(said[0].split()[0])
        return other

    def _perform(self, said: Spoken, easy: bool = False) -> tuple[np.ndarray, Utterance]:
        """A take, said anew or shouted. The utterance's start counts from the first sample."""
        rng, (speaker, (samples, phones)) = self.rng, said
        if rng.random() < (0.3 if easy else 0.8):
            effort, pitch_ratio = rng.uniform(0, 0.4 if easy else 1.1), np.exp(rng.normal(0, 0.06))
            samples = resynthesise(normalise_power(samples), effort, rng, rng.random() ** 2, pitch_ratio)
        speed = int(rng.choice(len(SPEEDS), p=[0.4, 0.3, 0.3]))
        samples = normalise_power(_sped(samples, SPEEDS[speed] * rng.uniform(0.99, 1.01)))
        start = onset_of(samples) / RATE
        return samples, Utterance(
            start, len(samples) / RATE - start, phones, self._numbers[speaker] * len(SPEEDS) + speed
        )

    def some_word(self, joined: float) -> Spoken:
        """With the probability `joined` it is two words by one speaker, as in "le livre" or "book book"."""
        wanted = self.rng.random() < joined
        speaker, take = said = self.anybody()
        if not wanted:
            return said
        other = self.pick(self._speakers[speaker]) if self.rng.random() < 0.8 else take
        if not take.phones or len(other.samples) + len(take.samples) > 0.95 * RATE:
            return said
        return speaker, Take(
            np.r_[normalise_power(other.samples), normalise_power(take.samples[onset_of(take.samples) :])],
            other.phones + take.phones,
        )

    def _sentence(self) -> np.ndarray:
        talk = self.pick(self.pick(self._talk))
        first = 0 if self.rng.random() < 0.6 else self.rng.integers(len(talk) // 2)
        return normalise_power(_sped(talk[first : first + 3 * RATE], self.rng.uniform(0.85, 1.25)))

    def _mix(
        self,
        script: list[tuple[float, np.ndarray, Utterance]],
        others: list[tuple[float, np.ndarray]],
        easy: bool = False,
    ) -> Scene:
        rng = self.rng
        parts = [*others, *((at - one.start_s, samples * gain(rng.uniform(-3.5, 3.5))) for at, samples, one in script)]
        if not easy and rng.random() < 0.27:
            parts.append((rng.uniform(-1.5, 0.5), self._sentence() * gain(rng.uniform(-17, -2))))
        if not easy and rng.random() < 0.15:
            parts.append((rng.uniform(-0.6, 0.7), self.pick(self._clatter) * gain(rng.uniform(-20, 2))))
        background = self._noises[rng.choice(len(NOISES), p=[0.15, 0.4, 0.15, 0.15, 0.15])]
        level = rng.uniform(-55, -22) if easy else -7 - 48 * rng.random() ** 1.7
        spectrum = fft.rfft(background[rng.integers(len(background) - SIZE) :][:SIZE]) * np.float32(gain(level))
        for at, part in parts:
            first = LEAD + ANCHOR + round(at * RATE)
            add(sound := np.zeros(SIZE, np.float32), part[max(-first, 0) :], max(first, 0))
            spectrum += fft.rfft(sound) * self.pick(self._echoes)
        window = fft.irfft(spectrum * self.pick(self._microphones))[LEAD:]
        window /= abs(window).max() + 1e-9
        utterances = sorted(one._replace(start_s=at) for at, _, one in script)
        described = _described(utterances)
        if rng.random() < 0.08:  # A shout can overload the microphone.
            window = np.tanh(window * rng.uniform(1, 4))
        if rng.random() < (0.4 if easy else 0.04):  # A recording may begin just before the word.
            window[: rng.integers(ANCHOR - STEP)] = 0
        if easy and rng.random() < 0.6:  # A stored sample ends just after the word.
            window[
                ANCHOR + round((utterances[0].start_s + utterances[0].length_s + rng.uniform(0.1, 0.3)) * RATE) :
            ] = 0
        elif rng.random() < 0.25:  # Live, a short word is described before its window is full.
            window[ANCHOR + round(rng.uniform(0.5, 0.8) * RATE) :] = 0
        return Scene(window.astype(np.float32), utterances, described)

    def _echo(self, decay_s: float, direct_db: float) -> np.ndarray:
        return fft.rfft(reverberate(np.ones(1, np.float32), self.rng, decay_s, direct_db).astype(np.float32), SIZE)

    def _microphone(self) -> np.ndarray:
        rng, hertz = self.rng, fft.rfftfreq(SIZE, 1 / RATE)
        response = 10 ** (smooth_noise(rng, len(hertz), int(rng.integers(3, 10)), 4 * rng.random()) / 20)
        return (response * hertz**2 / (hertz**2 + (30 + 220 * rng.random() ** 3) ** 2)).astype(np.float32)


def _described(utterances: list[Utterance]) -> list[Utterance]:
    """Of two utterances near the anchor the earlier is described, unless the later is clearly the nearer."""
    near = [one for one in utterances if abs(one.start_s) < NEAR_S]
    if not near:
        return []
    first = (
        min(near, key=lambda utterance: abs(utterance.start_s)) if near[-1].start_s - near[0].start_s > 0.1 else near[0]
    )
    return [first, *[one for one in utterances if 0 <= one.start_s - first.start_s < JOINS_S and one is not first][:1]]


def _sped(samples: np.ndarray, speed: float) -> np.ndarray:
    return np.interp(np.arange(0, len(samples), speed), np.arange(len(samples)), samples).astype(np.float32)
