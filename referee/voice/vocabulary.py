"""Scores an utterance, by its sound alone, as each (player, figure) against no name. All odds here are log odds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from referee.rules import Figure

from .model import embed_pronunciations, normalise, sigmoid, word_scores
from .names import Pronunciation
from .utterances import Utterance

FIGURES = tuple(Figure)


class Weights(NamedTuple):
    """Slopes and biases that turn the network's logits and `word_scores` into log odds."""

    slope: float
    bias: float
    """That there is an utterance."""
    joining_own_slope: float
    joining_slope: float
    joining_bias: float
    tie_bias: float
    overlap_slope: float
    """That there is an utterance which joins another."""
    phones_slope: float
    sample_slope: float
    own_sample_bias: float
    other_sample_bias: float
    misheard: float
    """That a name matches no known word."""
    name_bias: float
    joining_name_bias: float
    """The prior that an utterance is a name, alone and where it joins another."""
    chatter: float
    """The odds that there is an utterance are divided by (1 + the chatter nearby / USUAL_CHATTER) to this power."""


#: `calibration.training.listener.calibrate` fits them, on speakers that the network was not trained on.
WEIGHTS = Weights(
    slope=0.88,
    bias=-0.61,
    joining_own_slope=0.28,
    joining_slope=0.46,
    joining_bias=1.61,
    tie_bias=-0.13,
    overlap_slope=1.21,
    phones_slope=0.67,
    sample_slope=1.2,
    own_sample_bias=2.04,
    other_sample_bias=-0.84,
    misheard=-4.38,
    name_bias=-0.18,
    joining_name_bias=5.91,
    chatter=1.16,
)
#: Chatter counts if it is this near in time, and no more than this much quieter.
NEAR_S, WITHIN_DB = 60.0, 5.0
#: Even a quiet game has about this much chatter, from echoes and second syllables.
USUAL_CHATTER = 5.0
#: Before a table shows how often its shouts overlap, it counts as having had this many that did and did not.
USUAL_OVERLAPS = (1.0, 2.0)


class Scores(NamedTuple):
    pronunciations: np.ndarray
    samples: np.ndarray
    """(players, figures), and minus infinity where there is no sample."""


class Vocabulary:
    """The words that name the figures: as they are spelt, and as each player says them in their `samples`."""

    def __init__(self, pronunciations: Iterable[Pronunciation], samples: Sequence[Mapping[Figure, Utterance]]) -> None:
        figures, phones, odds = zip(*pronunciations, strict=True)
        self._pronunciations = embed_pronunciations(phones)
        self._priors = np.array([np.where(np.array(figures) == figure, odds, -np.inf) for figure in Figure])
        self._priors -= logsumexp(self._priors)
        missing = np.full_like(self._pronunciations[0], np.nan)
        self._samples = normalise(np.array([[own[f].word if f in own else missing for f in Figure] for own in samples]))

    def scores(self, utterance: Utterance) -> Scores:
        samples = word_scores(utterance.word, self._samples, "samples")
        spelt = word_scores(utterance.word, self._pronunciations, "pronunciations")
        return Scores(spelt, np.where(np.isnan(samples), -np.inf, samples))

    def odds(self, scores: Scores, weights: Weights = WEIGHTS) -> np.ndarray:
        """(..., players, figures), the log likelihood ratio against any other word."""
        spelt = np.logaddexp.reduce(self._priors + weights.phones_slope * scores.pronunciations[..., None, :], axis=-1)
        sampled = weights.sample_slope * scores.samples
        best = sampled.max(axis=-2, keepdims=True)
        anybody = np.logaddexp(spelt[..., None, :], best + weights.other_sample_bias)
        own = np.where(np.isfinite(sampled), sampled, best) + weights.own_sample_bias
        return np.logaddexp(np.logaddexp(anybody, own), weights.misheard) - np.log(sampled.shape[-2])


def pseudo_label_odds(utterance: Utterance, taught: Sequence[tuple[Utterance, Figure]]) -> np.ndarray:
    """The log odds of each figure, by the other utterances of the game that were taken for its name."""
    best, others = np.full(len(Figure), -np.inf), [pair for pair in taught if pair[0] is not utterance]
    if others:
        scores = word_scores(utterance.word, normalise(np.array([other.word for other, _ in others])), "samples")
        np.maximum.at(best, [FIGURES.index(figure) for _, figure in others], scores)
    return WEIGHTS.sample_slope * best + WEIGHTS.other_sample_bias


def surroundings(utterances: Iterable[Utterance], odds: Mapping[Utterance, np.ndarray]) -> np.ndarray:
    """(utterances, 2): the chatter near each, and the log odds that a name near it is joined by a second voice.

    Chatter is the expected number of similarly loud non-names before or after it, whichever is larger.
    """
    alone = (one for one in odds if one.joining_logit is None)
    rows = [(u.at, u.peak_db, sigmoid(u.logit) * sigmoid(logsumexp(odds[u])), sigmoid(u.second_logit)) for u in alone]
    (times, peaks, named, joined), found = np.reshape(rows, (-1, 4)).T, []
    for one in utterances:
        near = abs(times - one.at) < NEAR_S
        others, names = (1 - named) * near * (peaks > one.peak_db - WITHIN_DB), named * near * (abs(times - one.at) > 1)
        overlaps = (names @ joined + USUAL_OVERLAPS[0]) / (names @ (1 - joined) + USUAL_OVERLAPS[1])
        found.append((max(others[times < one.at].sum(), others[times > one.at].sum()), np.log(overlaps)))
    return np.reshape(found, (-1, 2))


def odds_against_no_name(
    odds: np.ndarray, utterances: Sequence[Utterance], around: ArrayLike = (0, 0), weights: Weights = WEIGHTS
) -> np.ndarray:
    """The (utterances, players, figures) `odds`, allowing for false detections and for the `surroundings`."""
    rows = [(one.logit, one.joining_logit, not one.word.any()) for one in utterances]
    own, joining, tied = np.array(rows, float).T[..., None, None]
    chatter, overlaps = np.reshape(around, (-1, 2)).T[..., None, None]
    alone = np.isnan(joining)
    joins = weights.joining_own_slope * own + weights.joining_slope * joining + weights.joining_bias
    joins += tied * (weights.tie_bias + weights.overlap_slope * overlaps)
    exists = np.where(alone, weights.slope * own + weights.bias, joins) - weights.chatter * np.log1p(
        chatter / USUAL_CHATTER
    )
    odds = odds + np.where(alone, weights.name_bias, weights.joining_name_bias)
    named = np.logaddexp.reduce(odds, axis=(-2, -1), keepdims=True)
    return odds + exists - np.logaddexp(exists, np.logaddexp(0, named))


def logsumexp(odds: np.ndarray) -> float:
    """The log odds of any of these alternatives."""
    return float(np.logaddexp.reduce(odds, axis=None))
