"""python -m calibration.training.listener.calibrate FOLDER"""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import typer
from numpy.random import Generator
from scipy.optimize import minimize

from calibration.evaluation.voice.accuracy import SOURCES, utterances_in
from calibration.evaluation.voice.games import game
from calibration.evaluation.voice.tables import PLAYERS
from referee.rules import Figure, Shout
from referee.voice.diariser import log_ratios
from referee.voice.names import Pronunciation
from referee.voice.speaker_model import VARIANCES, SpeakerModel, Variances, voice_of
from referee.voice.utterances import Utterance, embed_sample
from referee.voice.vocabulary import FIGURES, WEIGHTS, Scores, Vocabulary, Weights, odds_against_no_name, surroundings

from .corpus import load

#: This many tables of each source of real voices play each scene.
TABLES = {"plain": 4, "shouted": 2, "interjections": 4, "10 dB": 4, "amid talk": 4, "two at once": 4, "remarks": 1}
#: An utterance is a true shout's if it starts this near to it.
NEAR_S = 0.15
#: In this share of the games the names are given no pronunciation, as a family's own words have none.
OWN_WORDS = 0.25
#: This many names are left out of half of the vocabularies.
LEFT_OUT = 2
#: Two values are set more cautiously than they are fitted, because a wrong call costs more than a question. Chatter
#: counts less against a shout that it may mask, and a voice that overlaps another is trusted less.
CHATTER_SHARE, OVERLAP = 0.7, 3.0


class Table(NamedTuple):
    samples: list[dict[Figure, Utterance]]
    pronunciations: list[Pronunciation]
    utterances: list[Utterance]
    labels: np.ndarray


def tables(folder: Path) -> Iterator[Table]:
    corpus = load(folder, "tuning")
    for kind, scene in product(SOURCES["tuning"], TABLES):
        for number in range(TABLES[scene]):
            utterances = utterances_in(made := game(folder, "tuning", kind, scene, number, corpus), folder)
            samples = [
                {figure: embed_sample(word) for figure, word in made.voices[player].items()} for player in PLAYERS
            ]
            labels = labels_of(utterances, [event for event in made.truth if isinstance(event, Shout)])
            yield Table(samples, made.pronunciations, utterances, labels)


def labels_of(utterances: Sequence[Utterance], shouts: Sequence[Shout]) -> np.ndarray:
    """Each shout is the likeliest utterance near it that no earlier shout has. The other utterances are no names."""
    labels = np.full(len(utterances), -1)
    for shout in shouts:
        near = [index for index, one in enumerate(utterances) if abs(one.at - shout.at) < NEAR_S and labels[index] < 0]
        if near:
            own = max(
                near, key=lambda index: min(utterances[index].logit, 1) - 20 * max(utterances[index].at - shout.at, 0)
            )
            labels[own] = PLAYERS.index(shout.player) * len(Figure) + FIGURES.index(shout.figure)
    return labels


def vocabularies(table: Table, rng: Generator) -> Iterator[tuple[Vocabulary, np.ndarray]]:
    """With and without samples, each with the labels that go with it.

    Real players say many words that are no names. To have those, some of the names are left out of a vocabulary.
    """
    for sampled, left_out in product((True, False), ((), rng.permutation(len(Figure))[:LEFT_OUT].tolist())):
        kept = [figure for index, figure in enumerate(Figure) if index not in left_out]
        spelt = [] if sampled and rng.random() < OWN_WORDS else table.pronunciations[-len(Figure) :]
        lexicon = [*table.pronunciations[: -len(Figure)], *(word for word in spelt if word.figure in kept)]
        samples = [{figure: own[figure] for figure in kept if sampled} for own in table.samples]
        yield Vocabulary(lexicon, samples), np.where(np.isin(table.labels % len(Figure), left_out), -1, table.labels)


def fit_weights(played: Sequence[Table]) -> Weights:
    """All weights are fitted on the full vocabularies. The prior of a name is then refitted with names left out."""
    prepared, rng = [], np.random.default_rng(0)
    for table in played:
        for index, (vocabulary, labels) in enumerate(vocabularies(table, rng)):
            each = [vocabulary.scores(one) for one in table.utterances]
            if index % 2 == 0:  # A name that is left out must count even where no other chatter warns of it.
                odds = dict(zip(table.utterances, map(vocabulary.odds, each), strict=True))
                around = surroundings(table.utterances, odds)
            prepared.append((vocabulary, Scores(*map(np.array, zip(*each, strict=True))), around, table, labels))

    def loss(weights: Weights, cases: list[Any]) -> float:
        losses = []
        for vocabulary, scores, around, table, labels in cases:
            odds = odds_against_no_name(vocabulary.odds(scores, weights), table.utterances, around, weights)
            odds = np.pad(odds.reshape(len(odds), -1), ((0, 0), (0, 1)))
            losses.append(np.logaddexp.reduce(odds, axis=1) - odds[np.arange(len(odds)), labels])
        return float(np.concatenate(losses).mean())

    first = minimize(lambda x: loss(Weights(*x), prepared[::2]), WEIGHTS, method="L-BFGS-B", options={"maxiter": 25})
    print(f"words: a log loss of {first.fun:.3f}")
    second = minimize(lambda x: loss(Weights(*first.x)._replace(name_bias=x[0]), prepared), [0.0], method="L-BFGS-B")
    return Weights(*first.x.round(2).tolist())._replace(name_bias=round(float(second.x[0]), 2))


def fit_variances(played: Sequence[Table], weights: Weights) -> Variances:
    """Each speaker is predicted from the samples alone, from those and the other half of the game, and from that half.

    A player's own sample of a word says something of the speaker too, which must not be counted twice.
    """
    cases = []
    for table in played:
        named = np.flatnonzero(table.labels >= 0)
        utterances, labels = [table.utterances[index] for index in named], table.labels[named]
        vocabulary = Vocabulary(table.pronunciations, table.samples)
        words = np.array([vocabulary.odds(vocabulary.scores(one), weights).ravel() for one in utterances])
        halves = slice(len(named) // 2), slice(len(named) // 2, None)
        ways = [(known, halves[old], halves[1 - old]) for known in (1, 0) for old in (0, 1)]
        cases += [(table.samples, utterances, labels, words, [(1, slice(0), slice(None)), *ways])] * (len(named) > 1)

    def loss(logs: np.ndarray) -> float:
        variances, losses = Variances(*np.exp(logs)), []
        for samples, utterances, labels, words, ways in cases:
            seen = [voice_of(one, variances) for one in utterances]
            models = SpeakerModel([{}] * len(PLAYERS), variances), SpeakerModel(samples, variances)
            for known, old, new in ways:
                odds = log_ratios(models[known].predict(seen[old], labels[None, old], seen[new]))[:, 0]
                (players, figures), rows = np.divmod(labels[new], len(Figure)), np.arange(len(odds))
                odds = (odds + known * words[new]).reshape(len(odds), len(PLAYERS), -1)[rows, :, figures]
                losses.append(np.logaddexp.reduce(odds, axis=1) - odds[rows, players])
        return float(np.concatenate(losses).mean())

    start = np.log(VARIANCES)
    # The pull towards the values in use settles those that the games say little about.
    found = minimize(lambda logs: loss(logs) + 1e-3 * ((logs - start) ** 2).sum(), start, options={"maxiter": 12})
    print(f"voices: a log loss of {loss(found.x):.3f}, and {loss(start):.3f} as in use")
    return Variances(*np.exp(found.x).round(2).tolist())


def main(folder: Path) -> None:
    """Fit `vocabulary.WEIGHTS` and `speaker_model.VARIANCES` by maximum likelihood on the tuning voices."""
    weights = fit_weights(played := list(tables(folder)))
    print(weights._replace(chatter=round(CHATTER_SHARE * weights.chatter, 2)))
    print(fit_variances(played, weights)._replace(overlap=OVERLAP))


if __name__ == "__main__":
    typer.run(main)
