"""Simulated players: their samples, their shouts and their talk."""

import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator

from calibration.training.listener.acoustics import espeak, gain, normalise_power, resynthesise, reverberate
from calibration.training.listener.corpus import ARABIC_HELD_OUT, COMMANDS, DIGITS, Corpus, trimmed
from referee.errors import InputError
from referee.rules import Figure
from referee.voice import NAMES, Voice, enrol
from referee.voice.model import RATE
from referee.voice.names import Pronunciation, default_lexicon

PLAYERS = ("Ana", "Ben", "Cleo")
#: espeak-ng's variants, none of which the network was trained on, and the voices of Flite.
VARIANTS = {"tuning": ("m2", "m4", "m6", "f1", "f3", "klatt"), "trial": ("m1", "m3", "m7", "f2", "f4", "f5", "klatt2")}
FLITE = ("awb", "rms", "slt", "kal16")
CHAT = {
    "en": "Whose turn is it?|No!|I had it first.|Wait.|That was close.|Oh come on.|Pass the crisps, please.|Yes!|Ready?"
    "|You always win at this game.|Again.|How many cards have you got?|Ouch, my finger!|Mine!|Is there any tea left?",
    "fr": "C'est à qui ?|Non !|Je l'avais en premier.|Attends.|C'était juste.|Allez.|Passe-moi les chips.|Oui !|Prêts ?"
    "|Tu gagnes toujours à ce jeu.|Encore.|Tu as combien de cartes ?|Aïe, mon doigt !|Zut !|Il reste du thé ?",
    "de": "Wer ist dran?|Nein!|Ich war zuerst da.|Warte.|Das war knapp.|Ach komm.|Gib mir bitte die Chips.|Ja!|Fertig?"
    "|Du gewinnst immer.|Nochmal.|Wie viele Karten hast du?|Aua, mein Finger!|Schade!|Gibt es noch Tee?",
}
#: What each source of real people says in place of the names.
STAND_INS = {"arabic": tuple(ARABIC_HELD_OUT.values()), "digits": DIGITS, "crowd": COMMANDS}


@dataclass
class SpeakerGroup:
    voices: dict[str, Voice]
    pronunciations: list[Pronunciation]
    shout: Callable[[str, Figure, float], np.ndarray]
    """A new take, with an effort from 0, as in the sample, to 1."""
    chat: Callable[[], np.ndarray]
    """Something that is said without the five names."""


def enrolled(words: list[np.ndarray], rng: Generator) -> Voice:
    """From one recording with pauses, made nearer to the microphone than the game is, and in a quiet room."""
    joined = np.concatenate([np.pad(normalise_power(word), RATE * 2 // 5) for word in words])
    sound = reverberate(joined, rng, 0.4, 12)
    return enrol(sound + gain(-30) * rng.standard_normal(len(sound)), RATE)


def synthetic(part: str, rng: Generator) -> SpeakerGroup:
    """Three of espeak-ng's voices. Each shout is synthesised anew, higher and faster."""
    language = str(rng.choice(list(NAMES)))
    names = dict(zip(Figure, NAMES[language], strict=True))
    own = {p: f"{language}+{v}" for p, v in zip(PLAYERS, rng.choice(VARIANTS[part], 3, False), strict=True)}

    def shout(player: str, figure: Figure, effort: float) -> np.ndarray:
        speed, pitch = 150 + 50 * effort + rng.uniform(0, 20), 45 + 25 * effort + rng.uniform(0, 10)
        return espeak(f"{names[figure]}!", own[player], speed, pitch)

    def chat() -> np.ndarray:
        line, player = rng.choice(CHAT[language].split("|")), PLAYERS[rng.integers(3)]
        return espeak(line, own[player], rng.uniform(140, 190), rng.uniform(40, 60))

    voices = {player: enrolled([espeak(name, own[player], 150, 45) for name in names.values()], rng) for player in own}
    return SpeakerGroup(voices, list(default_lexicon(language)), shout, chat)


@cache
def _flite(text: str, voice: str) -> np.ndarray:
    wav = subprocess.run(["flite", "-voice", voice, "-t", text, "-o", "/dev/stdout"], capture_output=True).stdout
    return normalise_power(trimmed(np.frombuffer(wav[44:], "<i2") / np.float32(1 << 15), 16000))


def flite(rng: Generator) -> SpeakerGroup:
    """Three voices of a synthesiser that nothing was fitted or tuned on, saying the English names."""
    own = dict(zip(PLAYERS, rng.choice(FLITE, 3, False), strict=True))
    return SpeakerGroup(
        {player: enrolled([_flite(figure, voice) for figure in Figure], rng) for player, voice in own.items()},
        list(default_lexicon("en")),
        lambda player, figure, effort: resynthesise(_flite(figure, own[player]), effort, rng, 0.6),
        lambda: _flite(rng.choice(CHAT["en"].split("|")), own[PLAYERS[rng.integers(3)]]),
    )


def _shouter(
    takes: Mapping[tuple[str, Figure], list[np.ndarray]], rng: Generator
) -> Callable[[str, Figure, float], np.ndarray]:
    """The first take of each word is the sample, and is never shouted."""

    def shout(player: str, figure: Figure, effort: float) -> np.ndarray:
        _, *fresh = takes[player, figure]
        return resynthesise(fresh[rng.integers(len(fresh))], effort, rng)

    return shout


def recorded(source: str, corpus: Corpus, rng: Generator) -> SpeakerGroup:
    """Three real people of a source. Five of their words stand for the names, and are spelt as those are.

    The sample and each shout are different recordings. Their other words and telephone prompts are the talk.
    """
    speakers = corpus.speakers
    sentences = [sentence for talk in corpus.talk.values() for sentence in talk]
    words: Mapping[Figure, str]
    while True:
        people = rng.choice([name for name in speakers if name.startswith(source)], 3, False)
        words = dict(zip(Figure, rng.choice(STAND_INS[source], 5, False), strict=True))
        own = dict(zip(PLAYERS, (speakers[name] for name in people), strict=True))
        takes = {(p, f): [take.samples for take in own[p] if take.phones == words[f]] for p in own for f in Figure}
        with suppress(InputError):
            voices = {player: enrolled([takes[player, figure][0] for figure in Figure], rng) for player in own}
            break
    others = [take.samples for player in own for take in own[player] if take.phones not in words.values()]

    def chat() -> np.ndarray:
        pool = sentences if rng.random() < 0.6 else others
        return normalise_power(pool[rng.integers(len(pool))])

    pronunciations = [*default_lexicon("en"), *(Pronunciation(*word) for word in words.items())]
    return SpeakerGroup(voices, pronunciations, _shouter(takes, rng), chat)
