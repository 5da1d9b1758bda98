"""Speaker diarisation of a whole game, by Gibbs sampling.

Many chains run side by side. In each, one round at a time is resampled given the voices that the other rounds imply.
The share of the chains that agree on a shout is its probability.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from referee.rules import Figure

from .hypotheses import Hypotheses
from .speaker_model import Observation, SpeakerModel
from .utterances import Utterance

CHAINS = 128
#: This share of the utterances say nothing about their speaker, as when a knock falls into the word.
OUTLIERS = 0.01
#: A shout belongs to a voice if this share of the chains give it to that voice's player.
SAME_VOICE = 0.95

#: Something that tells speakers apart, such as their voices or their directions, and how it is read from an utterance.
Cue = tuple[SpeakerModel, Callable[[Utterance], Observation]]


class Diariser:
    def __init__(self, players: int, cues: Sequence[Cue]) -> None:
        self._players, self._cues, self._rng = players, cues, np.random.default_rng(0)
        self._labels: dict[Utterance, np.ndarray] = {}
        self._observations: dict[Utterance, list[Observation]] = {}
        self._chosen: dict[Hypotheses, np.ndarray] = {}
        self._voices: dict[int, list[Utterance]] = {}

    def resample(self, beam: Hypotheses, temper: float = 1.0) -> np.ndarray:
        """Return the probability of each hypothesis. A `temper` below 1 lets the chains move more freely."""
        self._observations |= {one: [read(one) for _, read in self._cues] for one in beam.utterances}
        others = [one for one in self._labels if one not in beam.utterances]
        labels = np.reshape([self._labels[one] for one in others], (-1, CHAINS)).T
        densities = temper * sum(
            model.predict(self._observed(others, cue), labels, self._observed(beam.utterances, cue))
            for cue, (model, _) in enumerate(self._cues)
        )
        ratios = np.pad(log_ratios(np.asarray(densities)), ((0, 0), (0, 0), (0, 1)))
        odds = beam.odds + sum(own[:, labels] for own, labels in zip(ratios, beam.labels.T, strict=True))
        shares = np.exp(odds - np.logaddexp.reduce(odds, axis=1, keepdims=True))
        self._choose(beam, (shares.cumsum(axis=1)[:, :-1] < self._rng.random((CHAINS, 1))).sum(axis=1))
        return shares.mean(axis=0)

    def pairs(self) -> list[tuple[int, int]]:
        """Players to `swap`: every pair at a small table, and a random few at a large one."""
        pairs = list(combinations(range(self._players), 2))
        return [pairs[index] for index in self._rng.permutation(len(pairs))[: 2 * self._players]]

    def swap(self, one: int, other: int) -> None:
        """Propose that two players exchange their voices in every round, which resampling one round never would."""
        if self._chosen:
            swapped = {beam: beam.swapped(one, other)[chosen] for beam, chosen in self._chosen.items()}
            gain = self._evidence(swapped) - self._evidence(self._chosen)
            accepted = (gain > self._rng.logistic(size=CHAINS)) & (np.min(list(swapped.values()), axis=0) >= 0)
            for beam, chosen in swapped.items():
                self._choose(beam, np.where(accepted, chosen, self._chosen[beam]))

    def retain(self, rounds: Sequence[Hypotheses]) -> None:
        """Forget all other rounds. A round that has changed keeps its labels until it is resampled."""
        utterances = {one for beam in rounds for one in beam.utterances}
        self._labels = {one: own for one, own in self._labels.items() if one in utterances}
        self._observations = {one: own for one, own in self._observations.items() if one in utterances}
        self._chosen = {beam: self._chosen[beam] for beam in rounds if beam in self._chosen}
        voices = {voice: [one for one in own if one in utterances] for voice, own in self._voices.items()}
        self._voices = {voice: own for voice, own in voices.items() if own}

    def assign_voice(self, utterance: Utterance) -> int:
        """Add an utterance to a cluster, and return the cluster's number: the millisecond of its first shout."""
        own = self._labels[utterance] // len(Figure)

        def agreement(voice: int) -> float:
            players = np.array([self._labels[member] // len(Figure) for member in self._voices[voice]])
            votes = (players[..., None] == np.arange(self._players)).sum(axis=0)
            known = (own >= 0) & votes.any(axis=1)
            return float((known & (own == votes.argmax(axis=1))).sum() / (known.sum() + 1))

        voice = max(self._voices, key=agreement, default=None)
        if voice is None or agreement(voice) < SAME_VOICE:
            voice = max(round(1000 * utterance.at), 0)
        self._voices.setdefault(voice, []).append(utterance)
        return voice

    def cluster_size(self, utterance: Utterance) -> int:
        """How many utterances surely have this one's speaker."""
        players, own = np.array(list(self._labels.values())) // len(Figure), self._labels[utterance] // len(Figure)
        return int((((players == own) & (own >= 0)).mean(axis=1) > SAME_VOICE).sum())

    def _observed(self, utterances: Sequence[Utterance], cue: int) -> list[Observation]:
        return [self._observations[one][cue] for one in utterances]

    def _choose(self, beam: Hypotheses, chosen: np.ndarray) -> None:
        self._chosen[beam] = chosen
        self._labels.update(zip(beam.utterances, beam.labels[chosen].T, strict=True))

    def _evidence(self, chosen: dict[Hypotheses, np.ndarray]) -> np.ndarray:
        given = dict(self._labels)
        for beam, own in chosen.items():
            given.update(zip(beam.utterances, beam.labels[own].T, strict=True))
        utterances, labels = list(given), np.array(list(given.values())).T
        voices = (model.evidence(self._observed(utterances, cue), labels) for cue, (model, _) in enumerate(self._cues))
        return np.sum([*voices, *(beam.odds[own] for beam, own in chosen.items())], axis=0)


def log_ratios(densities: np.ndarray) -> np.ndarray:
    """From (..., labels) log densities: how much likelier each player is than the average one, for the same word."""
    each = densities.reshape(*densities.shape[:-1], -1, len(Figure))
    shares = np.exp(each - each.max(axis=-2, keepdims=True))
    return np.log((1 - OUTLIERS) * shares / shares.mean(axis=-2, keepdims=True) + OUTLIERS).reshape(densities.shape)
