"""The players of voice_trial: their samples, their shouts and their talk."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.random import Generator

from referee.errors import InputError
from referee.media.files.track import read_recording
from referee.rules import Figure
from referee.voice import NAMES, Voice, enrol, likeness_warnings, read_voice
from referee.voice.spectrum import RATE, resampled

from .voice_corpus import Corpus, trimmed
from .voice_scenes import Throat, echoed, espeak, gain, retake, unit

PLAYERS = ("Ana", "Ben", "Cleo")
#: espeak-ng's variants, and the languages and names that they speak.
VARIANTS = {"tuning": ("m2", "m4", "m6", "f1", "f3", "klatt"), "trial": ("m1", "m3", "m7", "f2", "f4", "f5", "klatt2")}
WORDS: dict[str, Mapping[str, tuple[str, ...]]] = {
    "tuning": {
        "es": ("fantasma", "botella", "ratón", "libro", "silla"),
        "nl": ("spook", "fles", "muis", "boek", "stoel"),
    },
    "trial": NAMES,
}
CHAT = {
    "en": "Whose turn is it?|No!|I had it first.|Wait.|That was close.|Oh come on.|Pass the crisps, please.|Yes!|Ready?"
    "|You always win at this game.|Again.|How many cards have you got?|Ouch, my finger!|Mine!|Is there any tea left?",
    "fr": "C'est à qui ?|Non !|Je l'avais en premier.|Attends.|C'était juste.|Allez.|Passe-moi les chips.|Oui !|Prêts ?"
    "|Tu gagnes toujours à ce jeu.|Encore.|Tu as combien de cartes ?|Aïe, mon doigt !|Zut !|Il reste du thé ?",
    "de": "Wer ist dran?|Nein!|Ich war zuerst da.|Warte.|Das war knapp.|Ach komm.|Gib mir bitte die Chips.|Ja!|Fertig?"
    "|Du gewinnst immer.|Nochmal.|Wie viele Karten hast du?|Aua, mein Finger!|Schade!|Gibt es noch Tee?",
    "es": "¿A quién le toca?|¡No!|Yo fui primero.|Espera.|Casi.|Venga ya.|¡Sí!|Siempre ganas tú.|Otra vez.|¿Listos?",
    "nl": "Wie is er aan de beurt?|Nee!|Ik was eerst.|Wacht.|Bijna.|Kom op.|Ja!|Jij wint altijd.|Nog eens.|Klaar?",
}
LAUGHS = ("ha ha ha ha", "hi hi hi", "ho ho ho", "he he he he he")


@dataclass
class Table:
    voices: dict[str, Voice]
    shout: Callable[[str, Figure, float], np.ndarray]
    """A new take, with an effort from 0, as in the sample, to 1."""
    chat: Callable[[], np.ndarray]
    """Something that is said without the five names."""
    only: list[tuple[str, Figure]] | None = None

    @cached_property
    def shouts(self) -> list[tuple[str, Figure]]:
        return self.only or [(player, figure) for player in self.voices for figure in Figure]


def enrolled(words: list[np.ndarray], rng: Generator) -> Voice:
    """From one recording with pauses, made nearer to the microphone than the game is, and in a quiet room."""
    joined = np.concatenate([np.pad(unit(word), RATE * 2 // 5) for word in words])
    sound = echoed(joined, rng, 0.4, 12)
    return enrol(sound + gain(-30) * rng.standard_normal(len(sound)), RATE)


def laugh(rng: Generator) -> np.ndarray:
    return espeak(rng.choice(LAUGHS), f"en+{rng.choice(['m3', 'f2'])}", rng.uniform(220, 320), rng.uniform(60, 99))


def synthetic(part: str, rng: Generator) -> Table:
    """Three of espeak-ng's voices. Each shout is synthesised anew, higher and faster."""
    language = rng.choice(list(WORDS[part]))
    names = dict(zip(Figure, WORDS[part][language], strict=True))
    own = {p: f"{language}+{v}" for p, v in zip(PLAYERS, rng.choice(VARIANTS[part], 3, False), strict=True)}

    def shout(player: str, figure: Figure, effort: float) -> np.ndarray:
        speed, pitch = 150 + 50 * effort + rng.uniform(0, 20), 45 + 25 * effort + rng.uniform(0, 10)
        return espeak(f"{names[figure]}!", own[player], speed, pitch)

    def chat() -> np.ndarray:
        line, player = rng.choice(CHAT[language].split("|")), PLAYERS[rng.integers(3)]
        return espeak(line, own[player], rng.uniform(140, 190), rng.uniform(40, 60))

    voices = {player: enrolled([espeak(name, own[player], 150, 45) for name in names.values()], rng) for player in own}
    return Table(voices, shout, chat)


def recorded(corpus: Corpus, rng: Generator, takes: int = 2) -> Table:
    """A real person and two made-up relatives, who have the same accent and say the same five words.

    With two `takes`, shouts are made from another recording than the samples. Those words are cut from sentences, which
    hold them again, so a table that is to talk needs words with one take.
    """
    each = {name: [word for word in words if len(word) == takes] for name, words in corpus.words.items()}
    speakers = [name for name in each if len(each[name]) >= 50 and (takes == 2 or "asterisk" not in name)]
    while True:
        words = [*each[speakers[rng.integers(len(speakers))]]]
        rng.shuffle(words)
        sizes = 0, rng.uniform(0.07, 0.16), -rng.uniform(0.07, 0.16)
        throats = [Throat(np.exp(2 * size), np.exp(size), tuple(rng.normal(0, 3, 9))) for size in sizes]
        with suppress(InputError):
            voices = {
                player: enrolled([retake(word[0], throat, 0, rng, 0)[0] for word in words[:5]], rng)
                for player, throat in zip(PLAYERS, throats, strict=True)
            }
            if not likeness_warnings({"Ana": voices["Ana"]}):  # Five words drawn by lot may hold one twice.
                break
    sentences = [sentence for talk in corpus.talk.values() for sentence in talk if len(sentence) < 5 * RATE]

    def shout(player: str, figure: Figure, effort: float) -> np.ndarray:
        word, throat = words[list(Figure).index(figure)], throats[PLAYERS.index(player)]
        return retake(word[-1], throat, effort, rng, whim=takes == 1)[0]

    def chat() -> np.ndarray:
        if rng.random() < 0.6:
            return unit(sentences[rng.integers(len(sentences))])
        return retake(words[rng.integers(5, len(words))][0], throats[rng.integers(3)], 0, rng)[0]

    return Table(voices, shout, chat)


def filmed(truth_file: Path) -> Table:
    """The players of a clip, with those of its shouts that overlap no other."""
    truth = json.loads(truth_file.read_text(encoding="utf-8"))
    _, samples, rate = read_recording(truth_file.with_suffix(".mp4"), 600)
    sound, takes = resampled(samples, rate), dict[tuple[str, Figure], list[np.ndarray]]()
    shouts = [attempt for played in truth["rounds"] for attempt in played["attempts"] if attempt["action"] == "shout"]
    for shout in shouts:
        if sum(abs(other["at"] - shout["at"]) < 0.7 for other in shouts) == 1:
            take = unit(trimmed(sound[int(shout["at"] * RATE) :][: int(0.7 * RATE)]))
            takes.setdefault((shout["player"], Figure(shout["figure"])), []).append(take)

    def next_take(player: str, figure: Figure, _: float) -> np.ndarray:
        takes[player, figure].append(take := takes[player, figure].pop(0))
        return take

    voices = {player: read_voice(truth_file.parent / file) for player, file in truth["voices"].items()}
    return Table(voices, next_take, lambda: sound[:0], list(takes))
