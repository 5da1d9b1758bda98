"""Audio augmentation: shouting, reverberation, knocks and noise. All sound is at RATE."""

import subprocess
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from referee.voice.model import RATE

from .corpus import Corpus, trimmed

GRAIN, SEARCH = 240, 45
#: A word starts when it first comes this near to its peak.
AUDIBLE_DB = 18
_SIZE, _STEP = 256, 64
_HERTZ = np.fft.rfftfreq(_SIZE, 1 / RATE)
_TAPER = np.hanning(_SIZE + 1)[:-1].astype(np.float32)
#: Smooths a spectrum in decibels until its formants are left, and not its harmonics.
_SMOOTH = np.fft.rfft(np.fft.irfft(np.eye(len(_HERTZ))) * (abs(np.fft.fftfreq(_SIZE, 1 / _SIZE)) < 19)).real


def smooth_noise(rng: Generator, length: int, knots: int, spread: float) -> np.ndarray:
    return np.interp(np.linspace(0, knots - 1, length), np.arange(knots), rng.normal(0, spread, knots))


def resynthesise(
    word: np.ndarray, effort: float, rng: Generator, variation: float = 0.0, pitch_ratio: float = 1.0
) -> np.ndarray:
    """Change a word's pitch, pace and spectral envelope, with random `variation` between takes from 0 to 1.

    An `effort` of 1 is a full shout: 45% higher, 25% faster, with a wider mouth and a brighter sound.
    """
    length = max(int(len(word) * np.exp(rng.normal(0, 0.16 * variation)) / (1 + 0.25 * effort)), 5 * GRAIN)
    progress = np.cumsum(np.exp(smooth_noise(rng, length, 5, 0.22 * variation)))
    progress /= progress[-1]
    tune = rng.normal(0, 0.04) + smooth_noise(rng, len(word), 3, rng.uniform(0.03, 0.12))
    pitch = pitch_ratio * (1 + 0.45 * effort) * np.exp(variation * tune)
    clock = np.cumsum(1 / pitch)
    raised = np.interp(np.arange(clock[-1]), clock, word)
    made = _stft(_time_stretch(raised, np.interp(progress * len(word), np.arange(len(word)), clock)))
    source = _envelope(_stft(word))
    wanted = source[(progress[::_STEP] * (len(source) - 1)).round().astype(int)]
    steps = len(wanted)
    low, high = (np.exp(smooth_noise(rng, steps, 4, spread * variation))[:, None] for spread in (0.04, 0.025))
    low *= 1 + 0.12 * effort
    share = np.interp(_HERTZ, [600, 1500], [1, 0])
    bins = np.arange(len(_HERTZ)) / (share * low + (1 - share) * high)
    wanted = np.take_along_axis(wanted, bins.round().astype(int).clip(0, len(_HERTZ) - 1), axis=1)
    wanted += np.interp(_HERTZ, [200, 1500], [0, 8 * effort]) + smooth_noise(rng, steps, 5, 3 * variation)[:, None]
    for _ in range(3):
        wanted += np.outer(smooth_noise(rng, steps, 5, variation), smooth_noise(rng, len(_HERTZ), 10, 1.7))
    shaped = np.fft.irfft(made * 10 ** ((wanted - _envelope(made)).clip(-35, 25) / 20)) * _TAPER
    joined = np.zeros((steps + 3, _STEP))
    for part in range(4):
        joined[part : part + steps] += shaped[:, part * _STEP : (part + 1) * _STEP]
    return normalise_power(joined.ravel()[_SIZE // 2 :][:length])


def _stft(samples: np.ndarray) -> np.ndarray:
    return np.fft.rfft(sliding_window_view(np.pad(samples, _SIZE // 2), _SIZE)[: len(samples) : _STEP] * _TAPER)


def _envelope(bins: np.ndarray) -> np.ndarray:
    size = abs(bins)
    return 20 * np.log10(size + 0.01 * size.max(axis=1, keepdims=True) + 1e-7) @ _SMOOTH


def _time_stretch(samples: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Overlapping grains from about these places, each shifted to continue the one before (WSOLA)."""
    half, taper = GRAIN // 2, np.hanning(GRAIN + 1)[:-1]
    padded, out = np.pad(samples, (half + SEARCH, 2 * GRAIN)), np.zeros(len(places) + GRAIN)
    follows = padded[SEARCH : SEARCH + GRAIN]
    for at in range(0, len(places), half):
        first = int(places[at])
        first += int(np.correlate(padded[first : first + GRAIN + 2 * SEARCH], follows).argmax())
        out[at : at + GRAIN] += padded[first : first + GRAIN] * taper
        follows = padded[first + half : first + half + GRAIN]
    return out[half : half + len(places)]


def normalise_power(samples: np.ndarray) -> np.ndarray:
    """At a power of 1."""
    return (samples / (np.sqrt(np.mean(samples**2)) + 1e-9)).astype(np.float32)


def onset_of(samples: np.ndarray) -> int:
    """The samples before a word can be heard across a table, which is when it counts as starting."""
    power = np.square(samples[: len(samples) // _STEP * _STEP]).reshape(-1, _STEP).mean(axis=1)
    power = np.convolve(power, np.ones(3), "same")
    return int(np.argmax(power > power.max() * gain(-AUDIBLE_DB) ** 2)) * _STEP


def espeak(text: str, voice: str, speed: float, pitch: float) -> np.ndarray:
    command = ["espeak-ng", "--stdout", "-v", voice, "-s", f"{speed:.0f}", "-p", f"{pitch:.0f}", text]
    wav = subprocess.run(command, capture_output=True, check=True).stdout
    return normalise_power(trimmed(np.frombuffer(wav[44:], "<i2") / np.float32(1 << 15), 22050))


def laugh(rng: Generator) -> np.ndarray:
    sounds = rng.choice(["ha ha ha ha", "hi hi hi", "ho ho ho", "he he he he he"])
    return espeak(sounds, f"en+{rng.choice(['m3', 'f2'])}", rng.uniform(220, 320), rng.uniform(60, 99))


def gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def reverberate(samples: np.ndarray, rng: Generator, decay_s: float, direct_db: float) -> np.ndarray:
    """From some place in a room whose echo dies by 60 dB in `decay_s`, and is `direct_db` weaker than the voice."""
    times = np.arange(int(decay_s * RATE * 0.7)) / RATE
    response = rng.standard_normal(len(times)) * 10 ** (-3 * times / decay_s) * (times > 0.002)
    response *= gain(-direct_db) / np.linalg.norm(response)
    response[0] = 1
    length = len(samples) + len(response)
    size = -(-length // 2048) * 2048
    both = np.fft.rfft(samples, size) * np.fft.rfft((response / np.linalg.norm(response)).astype(np.float32), size)
    return np.fft.irfft(both)[:length]


def add(sound: np.ndarray, part: np.ndarray, at: int) -> None:
    sound[at : at + len(part)] += part[: max(len(sound) - at, 0)]


def knock_sound(rng: Generator) -> np.ndarray:
    """Wood on wood: a click, a few resonances, and perhaps a bounce."""
    times = np.arange(RATE // 3) / RATE
    modes = rng.uniform(np.log(90), np.log(3500), (6, 1))
    knock = (np.sin(2 * np.pi * np.exp(modes) * times) * np.exp(-times / rng.uniform(0.005, 0.05, (6, 1)))).sum(axis=0)
    knock += 3 * rng.standard_normal(len(times)) * np.exp(-times / rng.uniform(0.003, 0.03))
    for _ in range(rng.integers(3)):
        add(knock, knock * rng.uniform(0.2, 0.7), int(rng.uniform(0.04, 0.15) * RATE))
    return normalise_power(knock)


@cache
def _coloured_noise(slope: float) -> np.ndarray:
    bins = np.fft.rfft(np.random.default_rng(0).standard_normal(1 << 19))
    return normalise_power(np.fft.irfft(bins * np.maximum(np.fft.rfftfreq(1 << 19, 1 / RATE), 80) ** (-slope / 2)))


def _cut(samples: np.ndarray, length: int, rng: Generator) -> np.ndarray:
    first = rng.integers(len(samples))
    return samples.take(np.arange(first, first + length), mode="wrap")


def noise(kind: str, length: int, corpus: Corpus, rng: Generator) -> np.ndarray:
    """ "white", "pink", "rumble", "music" or "babble", at a power of 1."""
    if kind == "music":
        return normalise_power(
            normalise_power(_cut(corpus.music[rng.integers(len(corpus.music))], length, rng))
            + _cut(_coloured_noise(1), length, rng) / 10
        )
    if kind == "babble":
        talkers = [talk for talk in corpus.talk.values() if talk]
        chosen = [talkers[index] for index in rng.integers(len(talkers), size=6)]
        return normalise_power(
            np.sum([normalise_power(_cut(talk[rng.integers(len(talk))], length, rng)) for talk in chosen], axis=0)
        )
    return _cut(_coloured_noise({"white": 0, "pink": 1, "rumble": 2}[kind]), length, rng)


NOISES = ("white", "pink", "rumble", "music", "babble")
