"""A linear Gaussian model of the players' voice embeddings, as in PLDA, for many Gibbs chains at once.

An embedding is the sum of the room, the player, the word, the player's own way of saying that word, and noise.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from referee.rules import Figure

from .model import normalise, sigmoid
from .utterances import Utterance
from .vocabulary import FIGURES


class Variances(NamedTuple):
    """Of each term, in each dimension, against the noise in a usual utterance."""

    player: float
    room: float = 10.0
    word: float = 0.0
    own_word: float = 0.01
    samples: float = 0.0
    """How a player's samples differ from their shouts."""
    scale: float = 1.0
    """The length to which embeddings are normalised."""
    sharpness: float = 0.0
    """The noise falls with this power of an embedding's length."""
    overlap: float = 1.0
    """The noise is this many times as great where two voices overlap."""
    temper: float = 1.0
    """The dimensions are not independent, so log likelihoods are multiplied by this."""


#: `calibration.training.listener.calibrate` fits them, on speakers that the network was not trained on.
VARIANCES = Variances(
    player=0.93, room=0.88, word=0.09, own_word=0.27, samples=0.2, scale=20.22, sharpness=0.36, overlap=3.0, temper=0.1
)
#: The length of a usual utterance's voice embedding.
USUAL_LENGTH = 8.0


class Observation(NamedTuple):
    values: np.ndarray
    precision: float


def voice_of(utterance: Utterance, variances: Variances = VARIANCES) -> Observation:
    overlaps = 1.0 if utterance.joining_logit is not None else sigmoid(utterance.second_logit)
    clarity = (float(np.linalg.norm(utterance.voice)) / USUAL_LENGTH) ** variances.sharpness
    return Observation(variances.scale * normalise(utterance.voice), clarity / variances.overlap**overlaps + 1e-6)


class SpeakerModel:
    """A label is one player's word, numbered by player and then by figure. `samples` has an entry for each player."""

    def __init__(self, samples: Sequence[Mapping[Figure, Utterance]], variances: Variances = VARIANCES) -> None:
        player, word = np.divmod(np.arange(len(samples) * len(Figure)), len(Figure))
        same, self._temper = player == player[:, None], variances.temper
        prior = variances.room + variances.player * same + variances.word * (word == word[:, None])
        prior, means = prior + variances.own_word * np.eye(len(prior)), np.zeros((len(prior), 1))
        known = {p * len(Figure) + FIGURES.index(f): one for p, own in enumerate(samples) for f, one in own.items()}
        if labels := list(known):
            values, precisions = zip(*(voice_of(one, variances) for one in known.values()), strict=True)
            observed = (prior + variances.samples * (1 + same))[np.ix_(labels, labels)]
            gain = prior[:, labels] @ np.linalg.inv(observed + np.diag(1 / np.array(precisions)))
            prior, means = prior - gain @ prior[labels], gain @ np.array(values)
        self._precision = np.linalg.inv(prior)
        self._information = self._precision @ means

    def predict(self, seen: Sequence[Observation], labels: np.ndarray, new: Sequence[Observation]) -> np.ndarray:
        """(new, chains, labels): each `new` one's log density, given the (chains, seen) `labels` of `seen`."""
        covariance, information = self._posterior(seen, labels, len(new[0].values))
        means, (values, precisions) = covariance @ information, map(np.array, zip(*new, strict=True))
        distances = (means**2).sum(2) - 2 * (means @ values.T).transpose(2, 0, 1) + (values**2).sum(1)[:, None, None]
        spread = np.diagonal(covariance, axis1=1, axis2=2) + 1 / precisions[:, None, None]
        return -self._temper * (distances / spread + values.shape[1] * np.log(spread)) / 2

    def evidence(self, seen: Sequence[Observation], labels: np.ndarray) -> np.ndarray:
        """Each chain's log marginal likelihood, without the terms that do not depend on the labels."""
        covariance, information = self._posterior(seen, labels, size := len(seen[0].values))
        fit = ((covariance @ information) * information).sum(axis=(1, 2))
        return self._temper * (fit + size * np.linalg.slogdet(covariance)[1]) / 2

    def _posterior(self, seen: Sequence[Observation], labels: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The covariance of the labels' means, and their information vectors. Label -1 is left out."""
        count = len(self._precision)
        weights = (labels[:, None] == np.arange(count)[:, None]) * np.array([own.precision for own in seen])
        covariance = np.linalg.inv(self._precision + weights.sum(axis=2)[..., None] * np.eye(count))
        return covariance, self._information + weights @ np.reshape([own.values for own in seen], (-1, size))
