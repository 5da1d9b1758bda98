"""What each branch of the network is trained to do: its batches, its losses and its optimisers."""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from calibration.training.common import muon_step
from referee.voice.model import ANCHOR, STEP, STEP_S, STEPS, pronunciation_features

from .corpus import phones_of
from .network import PART_SIZE, VOICE_SIZE, VoiceBranch, WordBranch
from .scenes import Scene, Scenes
from .synthesis import DICTIONARIES, dictionary

#: A word is told from this many pronunciations in each step.
RIVALS = 2000
#: The cosine to the true speaker's direction must win by this much.
MARGIN = 0.1


def _forward(branch: nn.Module, scenes: list[Scene]) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return branch(torch.from_numpy(np.stack([scene.samples for scene in scenes])))


class WordObjective(nn.Module):
    """A word embedding must point to its pronunciation and to a sample of the same word, and not to others."""

    PAIRS = 32

    def __init__(self, folder: Path, scenes: Scenes) -> None:
        super().__init__()
        rng = np.random.default_rng(0)
        listed = [phones_of(list(rng.choice(dictionary(folder, code), 1500)), code).values() for code in DICTIONARIES]
        self.pronunciations = torch.from_numpy(
            pronunciation_features(sorted({*scenes.words, *(word for own in listed for word in own if word)}))
        )
        self.branch, self.phones = WordBranch(), nn.Parameter(torch.randn(self.pronunciations.shape[2], PART_SIZE) / 5)

    def optimisers(self) -> list[torch.optim.Optimizer]:
        pretrained = [self.branch.positions, *self.branch.stem.parameters(), *self.branch.layers.parameters()]
        groups = [
            {"params": pretrained, "lr": 3e-4},
            {"params": self.branch.head.parameters(), "lr": 1.5e-3},
            {"params": [self.phones, self.branch.prior], "lr": 5e-3, "weight_decay": 0},
        ]
        return [torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.03, fused=True)]

    def directions(self, features: torch.Tensor) -> torch.Tensor:
        return functional.normalize((features @ self.phones).flatten(1))

    def forward(self, scenes: Scenes) -> dict[str, torch.Tensor]:
        words = [scenes.some_word(0.2) for _ in range(self.PAIRS)]
        batch = [scenes.with_utterance(said) for said in words]
        batch += [scenes.with_utterance(scenes.same_word(said), easy=scenes.rng.random() < 0.6) for said in words]
        embeddings, texts = _forward(self.branch, batch), [said[1].phones for said in words] * 2
        # In a near tie, the utterance at the anchor may be the rival's.
        usable = torch.tensor([scene.described[0].phones == text for scene, text in zip(batch, texts, strict=True)])
        own = self.directions(torch.from_numpy(pronunciation_features([text or "ə" for text in texts])))
        rivals = self.directions(self.pronunciations[scenes.rng.choice(len(self.pronunciations), RIVALS)])
        against = (embeddings @ rivals.T).masked_fill(own.detach() @ rivals.detach().T > 0.999, -1e4)
        written, partners = usable & torch.tensor(list(map(bool, texts))), torch.arange(len(batch)).roll(self.PAIRS)
        pronunciation = torch.cat([(embeddings * own).sum(1, keepdim=True), against], 1)
        same = (
            torch.tensor([[bool(one) and one == other for one in texts] for other in texts])
            | torch.eye(len(batch)).bool()
        )
        same[torch.arange(len(batch)), partners] = False
        samples = (embeddings @ functional.normalize(embeddings).T).masked_fill(same, -1e4)
        sample = functional.cross_entropy(torch.cat([samples, against[:, :300]], 1), partners, reduction="none")
        return {
            "pronunciation": -pronunciation.log_softmax(1)[written, 0].mean(),
            "sample": sample[usable & usable[partners]].mean(),
        }

    @torch.no_grad()
    def cohorts(self, scenes: Scenes, size: int) -> tuple[torch.Tensor, torch.Tensor]:
        """The directions of that many random pronunciations, and of that many random samples."""
        scenes.rng = np.random.default_rng(0)
        samples = _forward(self.branch, [scenes.with_utterance(scenes.some_word(0.1), easy=True) for _ in range(size)])
        pronunciations = self.pronunciations[scenes.rng.choice(len(self.pronunciations), size, replace=False)]
        return self.directions(pronunciations), functional.normalize(samples)


class VoiceObjective(nn.Module):
    """Find and time the utterances, and tell the speaker of the one at the anchor from all others."""

    POSITIVES, NEGATIVES = 96, 36

    def __init__(self, scenes: Scenes) -> None:
        super().__init__()
        self.branch, self.people = VoiceBranch(), nn.Parameter(torch.randn(scenes.people, VOICE_SIZE) / 10)
        self.activity = nn.Linear(self.branch.positions.shape[1], 2)

    def optimisers(self) -> list[torch.optim.Optimizer]:
        inner = [w for w in self.branch.parameters() if w.ndim > 1 and min(len(w), w[0].numel()) >= 48]
        others = [w for w in self.parameters() if all(w is not matrix for matrix in inner)]
        return [Muon(inner, 2.5e-3), torch.optim.AdamW(others, 4e-3, (0.9, 0.99), weight_decay=0.01, fused=True)]

    def forward(self, scenes: Scenes) -> dict[str, torch.Tensor]:
        batch = [
            scenes.with_utterance(scenes.some_word(0.2), easy=scenes.rng.random() < 0.1) for _ in range(self.POSITIVES)
        ]
        batch += [scenes.without_utterance() for _ in range(self.NEGATIVES)]
        onsets, first, second, voice, state = _forward(self.branch, batch)
        binary, counts = functional.binary_cross_entropy_with_logits, torch.tensor([len(s.described) for s in batch])
        utterances = [scene.described[0] for scene in batch if scene.described]
        joining = [scene.described[1] for scene in batch if scene.described[1:]]
        timings = torch.cat([first[counts > 0], second[counts > 1]])
        starts, lengths = torch.tensor([one[:2] for one in utterances + joining], dtype=torch.float32).T / STEP_S
        speakers, voice = torch.tensor([one.speaker for one in utterances]), voice[counts > 0]
        margins = MARGIN * voice.norm(dim=1, keepdim=True) * functional.one_hot(speakers, len(self.people))
        return {
            "onsets": 10 * binary(onsets, torch.from_numpy(np.stack([_onsets(scene) for scene in batch]))),
            "activity": 4 * binary(self.activity(state), torch.from_numpy(np.stack([_activity(s) for s in batch]))),
            "first": 3 * binary(first[:, 0], (counts > 0).float()),
            "second": 6 * binary(second[counts > 0, 0], (counts[counts > 0] > 1).float()),
            "start": 0.5 * ((timings[:, 1] - starts).abs() * (-timings[:, 2]).exp() + timings[:, 2]).mean(),
            "length": 0.1 * (timings[:, 3] - lengths).abs().mean(),
            "voice": functional.cross_entropy(2 * (voice @ functional.normalize(self.people).T - margins), speakers),
        }


def _onsets(scene: Scene) -> np.ndarray:
    """A bump at the start of each utterance."""
    starts = np.array([ANCHOR / STEP + one.start_s / STEP_S for one in scene.utterances]).reshape(-1, 1)
    return np.exp(-((np.arange(STEPS) + 0.5 - starts) ** 2) / 2).max(axis=0, initial=0).astype(np.float32)


def _activity(scene: Scene) -> np.ndarray:
    """(STEPS, 2): whether the utterance at the anchor sounds in each step, and whether another does."""
    times, active = (np.arange(STEPS) + 0.5 - ANCHOR / STEP) * STEP_S, np.zeros((STEPS, 2), np.float32)
    for utterance in scene.utterances:
        active[
            abs(times - utterance.start_s - utterance.length_s / 2) < utterance.length_s / 2,
            int(utterance not in scene.described[:1]),
        ] = 1
    return active


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: list[nn.Parameter], rate: float) -> None:
        super().__init__(weights, {"lr": rate})

    def step(self) -> None:
        for weight in (group := self.param_groups[0])["params"]:
            with torch.autocast("cpu", torch.bfloat16):
                muon_step(weight, self.state[weight].setdefault("momentum", torch.zeros_like(weight)), group["lr"])
