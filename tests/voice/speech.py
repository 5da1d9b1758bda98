"""Made-up voices: a buzz through gliding formants, so that tests need no recordings."""

import re
import subprocess
import wave
from functools import cache
from pathlib import Path

import numpy as np

from referee.media import Block
from referee.media.audio import resampled
from referee.media.files.audio_reader import read_recording
from referee.rules import Figure, Settings
from referee.voice import Listener, enrol

RATE = 16000
VOWELS = {"a": (750, 1250, 2600), "e": (450, 1950, 2650), "i": (280, 2300, 3000), "o": (480, 820, 2500)}
VOWELS |= {"u": (300, 750, 2300), "-": (250, 1500, 2500)}
WORDS = dict(zip(Figure, ["oouu-e", "uaa-ii", "iiaauu", "ee-ooa", "aaeeii"], strict=True))
#: Pitch in hertz, and the scale of the formants.
THROATS = {"Ana": (215, 1.14), "Ben": (110, 0.95), "Chloé": (300, 1.3)}


def say(player, vowels, seconds=0.45, higher=1.0):
    pitch, scale = THROATS[player]
    through = np.linspace(0, 1, int(seconds * RATE))
    knots = np.linspace(0, 1, len(vowels))
    hertz = pitch * higher * (1.08 - 0.2 * through**2)
    harmonics = np.arange(1, int(3900 / hertz.max()))[:, None]
    size = 1 / harmonics
    for formant in np.array([VOWELS[vowel] for vowel in vowels]).T:
        centre = scale * np.interp(through, knots, formant)
        size = size / abs(1 - (harmonics * hertz / centre) ** 2 + 1j * harmonics * hertz * 110 / centre**2)
    sound = (size * np.sin(harmonics * 2 * np.pi * np.cumsum(hertz) / RATE)).sum(axis=0)
    sound *= np.interp(through, knots, [0.1 if vowel == "-" else 1 for vowel in vowels])
    sound *= np.interp(through, [0, 0.06, 0.85, 1], [0, 1, 1, 0])
    return 0.05 * sound / sound.std()


def shout(player, figure):
    """Louder, higher and faster than the sample."""
    return 2 * say(player, WORDS[figure], 0.38, 1.15)


@cache
def spoken(text, variant):
    """Real words. A new one is made with espeak-ng and FFmpeg, and then kept in git so that tests need neither."""
    path = Path(__file__).with_name("spoken") / (re.sub("[^a-z0-9]", "-", f"{variant} {text}".lower()) + ".opus")
    if not path.exists():
        wav = subprocess.check_output(["espeak-ng", "--stdout", "-v", variant, "-s", "180", "-p", "60", f"{text}!"])
        subprocess.run(["ffmpeg", "-i", "-", "-b:a", "20k", "-bitexact", path], input=wav, check=True)
    return np.concatenate([block.samples for block in resampled([read_recording(path, 5)], RATE)]) / 3


def room(seconds, *sounds, noise=0.002):
    """Each of `sounds` is a time and samples."""
    heard = noise * np.random.default_rng(0).standard_normal(int(seconds * RATE))
    for at, sound in sounds:
        heard[int(at * RATE) :][: len(sound)] += sound
    return heard.astype(np.float32)


def recital(player, words=None, every=1.0):
    words = list(words or WORDS.values())
    return room(len(words) * every + 1, *((0.5 + index * every, say(player, word)) for index, word in enumerate(words)))


@cache
def voice(player):
    return enrol(recital(player), RATE)


def listener(*players):
    return Listener({player: voice(player) for player in ("Ana", "Ben")}, Settings(players or ("Ana", "Ben"), "2"))


def heard(sound, *players):
    listening = listener(*players)
    return listening.feed(Block(0.0, sound, RATE)) + listening.finish()


def saved(path, sound):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((sound * 32767).astype("<i2").tobytes())
    return path
