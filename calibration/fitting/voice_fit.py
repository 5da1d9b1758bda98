"""Fit the network that compares shouts with samples, and write referee/voice/matcher.npz.

python -m calibration.fitting.voice_fit FOLDER [STEPS]

FOLDER is that of voice_corpus, and espeak-ng must be installed. The network hears none, one, two or three words at
once in a noisy room, and must pick out each moment's counterpart among the samples: of the same voice's other words, of
other voices, and of a made-up twin who says the same word. It may be told of words that are already accounted for.
"""

import sys
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from calibration.training.common import train
from referee.voice.matcher import DILATIONS, KEY_SIZE, MARGIN, PITCHES_HZ, TIMBRE_SIZE, WEIGHTS, features
from referee.voice.spectrum import BANDS, HOP, RATE, spectra

from .voice_corpus import Corpus, Word, load
from .voice_scenes import NOISES, Throat, add, echoed, espeak, gain, noise, retake, slam, unit, wander

WIDTH = 192
SPEAKERS, WORDS, SCENES, QUESTIONS = 5, 4, 30, 1500
#: Making a take costs more than learning from it, so this many are kept of each word and voice, and seldom replaced.
TAKES, REPLACED = 3, 0.06
MOST_VOICES = 3
#: A speaker has a new twin for every so many words.
WORDS_A_TWIN = 16
#: A batch too costs much to make, so a new one comes at this share of the steps, and the last so many are reused.
FRESH, KEPT_BATCHES = 0.4, 200
#: espeak-ng's voices, in languages and variants that voice_tables does not use.
SYNTHETIC = ("pl+m5", "sv+m8", "fi+klatt3", "pt+Andy", "tr+Annie", "hu+linda", "cs+steph", "id+david")

_BASS_CUT_DB = np.geomspace(25, 1e-9, BANDS)

Take = tuple[np.ndarray, np.ndarray]


class Matcher(nn.Module):
    """The layers of referee.voice.matcher."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(3 * (2 * BANDS + len(PITCHES_HZ)), WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.key, self.timbre = nn.Linear(WIDTH, KEY_SIZE), nn.Linear(WIDTH, TIMBRE_SIZE)
        self.heard, self.known = nn.Linear(WIDTH, WIDTH), nn.Linear(KEY_SIZE, WIDTH)
        self.weigh, self.answer = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, KEY_SIZE + TIMBRE_SIZE + 1)

    def encode(self, steps: torch.Tensor) -> torch.Tensor:
        state = self.first(taps(steps, 1))
        for layer, dilation in zip(self.layers, DILATIONS, strict=True):
            state = state + layer(taps(normal(state).relu(), dilation))
        return normal(state)

    def ask(self, heard: torch.Tensor, known: torch.Tensor) -> torch.Tensor:
        hidden = (self.heard(heard) + self.known(known)).relu()
        return self.answer(self.weigh(hidden).relu() + hidden)


def taps(values: torch.Tensor, dilation: int) -> torch.Tensor:
    return torch.cat([values.roll(dilation, 0), values, values.roll(-dilation, 0)], 1)


def normal(values: torch.Tensor) -> torch.Tensor:
    return values * (values.square().mean(-1, keepdim=True) + 1e-5).rsqrt()


class Takes:
    """Takes of one word, by its own speaker (voice 0) and by a twin (voice 1)."""

    def __init__(self, word: Word, twin: Throat) -> None:
        self.word, self.throats = word, (Throat(), twin)
        self.made: dict[tuple[int, int], Take] = {}

    def get(self, voice: int, index: int, rng: Generator) -> Take:
        source = self.word[-1 if index else 0]
        if voice == 0 and rng.random() < 0.3:
            return unit(source), np.linspace(0, 1, len(source))
        if (voice, index) not in self.made or rng.random() < REPLACED:
            effort = rng.random() if index and rng.random() < 0.45 else 0
            samples, progress = retake(source, self.throats[voice], effort, rng)
            self.made[voice, index] = samples, progress.astype(np.float16)
        return self.made[voice, index]


def nonsense(voice: str, rng: Generator) -> Word:
    """One or two syllables, said and then called."""
    onsets, codas = [*"bdfgklmnprstvz", "st", "fl", "br"], ["", "", "", *"klmnrst"]
    text = "".join(rng.choice(onsets) + rng.choice([*"aeiou"]) + rng.choice(codas) for _ in range(rng.integers(1, 3)))
    return [espeak(text, voice, 160, 45), espeak(f"{text}!", voice, rng.uniform(150, 200), rng.uniform(40, 65))]


def hissing(word: Word, rng: Generator) -> Word:
    """As from a microphone that opens only for the word."""
    return [unit(take) + noise("white", len(take), Corpus(), rng) * gain(-rng.uniform(18, 30)) for take in word]


def recorded(takes: list[Take], corpus: Corpus, rng: Generator, calm: bool) -> tuple[np.ndarray, np.ndarray]:
    """The features of these words in a room, and (words, steps) how far each has come, or -1 outside it."""
    first = rng.integers((MARGIN - 2) * HOP, (MARGIN + 2) * HOP)
    starts = first + np.array([0, *rng.integers(int(RATE * 0.42), size=2)])
    length = max((int(start) + len(take[0]) for start, take in zip(starts, takes, strict=False)), default=RATE // 2)
    length += int(rng.integers(MARGIN * HOP, (MARGIN + 4) * HOP))
    kind = rng.choice(NOISES, p=[0.3, 0.27, 0.15, 0.14, 0.14])
    sound = noise(kind, length, corpus, rng) * gain(-rng.uniform(14, 45) if calm else -5 - 35 * rng.random() ** 1.5)
    room = (rng.uniform(0.15, 0.7), rng.uniform(-3, 14)) if rng.random() < 0.6 else None
    centres = np.arange(1, length // HOP) * HOP
    progress = np.full((len(takes), len(centres)), -1.0)
    for row, start, (samples, through) in zip(progress, starts, takes, strict=False):
        add(sound, (echoed(samples, rng, *room) if room else samples) * gain(rng.uniform(-5, 5)), start)
        inside = (centres >= start) & (centres < start + len(samples))
        row[inside] = through[centres[inside] - start]
    if not takes or (not calm and rng.random() < 0.15):
        clatter = slam(rng) if rng.random() < 0.5 else unit(corpus.noises[rng.integers(len(corpus.noises))][:RATE])
        add(sound, clatter * gain(rng.uniform(-18, 0 if takes else 10)), int(rng.integers(length * 2 // 3)))
    if not calm and rng.random() < 0.1:  # A shout can overload the microphone.
        sound = np.tanh(sound * (rng.uniform(1, 4) / abs(sound).max()))
    microphone = wander(rng, BANDS, 6, 3.5 * rng.random() ** 2) - _BASS_CUT_DB * rng.random() ** 8
    return features(spectra(sound) * (10 ** (microphone / 10)).astype(np.float32)), progress


@dataclass
class Batch:
    steps: np.ndarray
    """The features of the samples and then the scenes, end to end."""
    keys: np.ndarray
    """Which steps lie in a sample's word, and `owners` says in which."""
    owners: np.ndarray
    questions: np.ndarray
    """(questions, 1 + 2 * MOST_VOICES): a step, the keys that are known there, and those to be found. -1 is none."""


def batch(voices: list[list[list[Takes]]], corpus: Corpus, rng: Generator) -> Batch:
    sizes = np.array([len(words) for words in voices]) ** 0.8
    speakers = [voices[index] for index in rng.choice(len(voices), SPEAKERS, False, sizes / sizes.sum())]
    groups = [own[rng.integers(len(own))] for own in speakers]
    words = [own[index] for own in groups for index in rng.choice(len(own), WORDS, False)]
    count = 2 * len(words)  # Sample i is word i // 2 in voice i % 2, so i ^ 1 is its twin's.
    samples = [recorded([words[i // 2].get(i % 2, 0, rng)], corpus, rng, calm=True) for i in range(count)]
    steps = [sample for sample, _ in samples]
    progress = np.hstack([through[0] for _, through in samples])
    keys = np.flatnonzero(progress >= 0)
    owners = np.repeat(np.arange(count), list(map(len, steps)))[keys]

    def counterparts(sample: int, through: np.ndarray) -> np.ndarray:
        own = np.flatnonzero(owners == sample)
        return np.where(through < 0, -1, np.interp(through, progress[keys[own]], own).round())

    questions = []
    for _ in range(SCENES):
        said = list(rng.choice(count, rng.choice(4, p=[0.05, 0.45, 0.45, 0.05]), False))
        if len(said) == 2 and rng.random() < 0.4:
            said[1] = said[0] ^ 1
        takes = [words[i // 2].get(i % 2, int(rng.integers(1, TAKES)), rng) for i in said]
        scene, through = recorded(takes, corpus, rng, calm=False)
        order = rng.permutation(len(said))
        for told in range(len(said) + 1):
            rows = np.full((1 + 2 * MOST_VOICES, len(scene)), -1)
            rows[0] = sum(map(len, steps)) + np.arange(len(scene))
            for place, voice in enumerate(order):
                sample = said[voice]
                if place < told:
                    # A near miss accounts for a voice too, or each shout would also be heard as its twin's.
                    sample ^= sample ^ 1 not in said and rng.random() < 0.3
                    rows[1 + place] = counterparts(sample, np.roll(through[voice], rng.integers(-1, 2)))
                else:
                    rows[1 + MOST_VOICES + place] = counterparts(sample, through[voice])
            questions.append(rows.T)
        steps.append(scene)
    asked = np.vstack(questions)
    weights = np.where((asked[:, 1 + MOST_VOICES :] >= 0).any(axis=1), 1, 0.3)
    chosen = np.argsort(rng.exponential(size=len(asked)) / weights)[:QUESTIONS]
    joined = np.vstack(steps)  # Few different shapes let PyTorch keep its kernels.
    return Batch(np.pad(joined, ((0, -len(joined) % 128), (0, 0))), keys, owners, asked[chosen])


def losses(network: Matcher, given: Batch) -> dict[str, torch.Tensor]:
    asked, owners = torch.from_numpy(given.questions), torch.from_numpy(given.owners)
    known, wanted = asked[:, 1 : 1 + MOST_VOICES], asked[:, 1 + MOST_VOICES :]
    with torch.autocast("cpu"):
        heard = network.encode(torch.from_numpy(given.steps).bfloat16())
    keys = normal(network.key(heard[given.keys].float()))
    with torch.autocast("cpu"):
        answer = network.ask(heard[asked[:, 0]], (keys[known] * (known >= 0)[..., None]).sum(1)).float()
    queries, voiced = answer[:, :KEY_SIZE], answer[:, -1]
    present = wanted >= 0
    own = torch.zeros(len(asked), int(owners.max()) + 2)
    own.scatter_(1, torch.where(present, owners[wanted], own.shape[1] - 1), -40.0)
    rivals = torch.addmm(own[:, owners], queries, keys.T).logsumexp(1)
    rows, voices = present.nonzero(as_tuple=True)
    near = (wanted[rows, voices, None] + torch.arange(-1, 2)).clamp(0, len(keys) - 1)
    right = (keys[near] * queries[rows, None]).sum(-1).logsumexp(1)
    # A voice must be known by its other words.
    each = torch.zeros(2 * SPEAKERS * WORDS, TIMBRE_SIZE).index_add(
        0, owners, network.timbre(heard[given.keys].float())
    )
    each = each.view(SPEAKERS, WORDS, 2, TIMBRE_SIZE)
    others = normal(each.sum(1, keepdim=True) - each).transpose(0, 1).reshape(WORDS, 2 * SPEAKERS, TIMBRE_SIZE)
    sample = owners[wanted[rows, voices]]
    whose = (others[sample // 2 % WORDS] * answer[rows, None, KEY_SIZE:-1]).sum(-1)
    return {
        "timbre": functional.cross_entropy(whose, sample // (2 * WORDS) * 2 + sample % 2) / 2,
        "found": functional.softplus(functional.softplus(rivals)[rows] - right).mean(),
        "invented": functional.softplus(rivals).mean(),
        "voiced": functional.binary_cross_entropy_with_logits(voiced, present.any(1).float()),
    }


def main(folder: Path, steps: int) -> None:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    corpus, network = load(folder, "fitting"), Matcher()
    voices = []
    for words in [*corpus.words.values(), *([nonsense(voice, rng) for _ in range(48)] for voice in SYNTHETIC)]:
        groups = []
        for group in np.array_split(rng.permutation(len(words)), max(len(words) // WORDS_A_TWIN, 1)):
            twin, hisses = Throat.other(rng), rng.random() < 0.12
            groups.append([Takes(hissing(words[index], rng) if hisses else words[index], twin) for index in group])
        voices.append(groups)
    kept: deque[Batch] = deque(maxlen=KEPT_BATCHES)

    def step() -> dict[str, torch.Tensor]:
        if fresh := len(kept) < KEPT_BATCHES or rng.random() < FRESH:
            kept.append(batch(voices, corpus, rng))
        return losses(network, kept[-1 if fresh else rng.integers(len(kept))])

    (checkpoint := folder / "matcher.pt").unlink(missing_ok=True)
    train(network, step, steps, 3e-3, checkpoint)
    np.savez(WEIGHTS, **{name: weight.half().numpy() for name, weight in network.state_dict().items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 8000)
