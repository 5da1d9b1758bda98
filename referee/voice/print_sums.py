"""What the prints heard so far say of each player's voice, in many accounts of a game at once.

A print is the sum of a player's voice, of what the word does to everybody's, and of chance. All are Gaussian, and each
number of a print is independent of the others. So two shouts of one word tell their speakers apart best, and are not
taken for one player's just because they sound alike.
"""

from typing import NamedTuple

import numpy as np

from referee.rules import Figure

#: A variance is taken to be this much at least, so that it has an inverse.
LEAST = 1e-3


class Print(NamedTuple):
    values: np.ndarray
    clarity: float
    """The inverse of their variance between one player's shouts of one word."""


class Expected(NamedTuple):
    """The (players, size) means and variances of the players' own prints.

    The room and the microphone shift them all, with the variances `shared`, and each word with the variances `words`.
    """

    means: np.ndarray
    variances: np.ndarray
    shared: np.ndarray
    words: np.ndarray


class PrintSums:
    """The prints that each of so many `games` gives to each player, by word. One more player stands for nobody."""

    def __init__(self, games: int, expected: Expected) -> None:
        players, size = expected.means.shape
        own = np.eye(players) * np.maximum(expected.variances, LEAST).T[:, None]
        precision = np.linalg.inv(own + expected.shared[:, None, None]).transpose(1, 2, 0)
        self._precision = precision[:, :, None].astype(np.float32)
        self._pull = (precision * expected.means).sum(axis=1)[:, None].astype(np.float32)
        self._words = expected.words.astype(np.float32)
        self._counts = np.zeros((players + 1, len(Figure), games), np.float32)
        self._sums = np.zeros((*self._counts.shape, size), np.float32)

    def count(self, own: Print, word: int, speakers: np.ndarray, sign: int) -> None:
        """Give a print to its speaker in each game, or with a `sign` of -1 take it back."""
        places = speakers, word, np.arange(len(speakers))
        self._counts[places] += sign * own.clarity
        self._sums[places] += sign * own.clarity * own.values

    def reorder(self, order: np.ndarray, games: np.ndarray) -> None:
        """In these games, give each player the prints of the one in that place of the `order`."""
        for kept in self._counts, self._sums:
            kept[:, :, games] = kept[:, :, games][order]

    def fits(self, own: Print, word: int) -> np.ndarray:
        """(games, players): the log density of a further print, if it is that player's."""
        counts, sums = self._counts[:-1, word, :, None], self._sums[:-1, word]
        voices, unsure, _ = self._voices(np.arange(len(self._counts)))
        left = self._words / (1 + self._words * counts.sum(axis=0))
        # What is not known of those who have said the word is not known of the word either.
        shares = counts * left
        shift = left * sums.sum(axis=0) - (shares * voices).sum(axis=0)
        linked = (unsure * shares).sum(axis=1)
        spread = np.einsum("pp...->p...", unsure) - 2 * linked + (shares * linked).sum(axis=0) + left + 1 / own.clarity
        return -((own.values - voices - shift) ** 2 / spread + np.log(spread)).sum(axis=2).T / 2

    def evidence(self, order: np.ndarray) -> np.ndarray:
        """The log density of each game's prints after `reorder`, but for terms that no order changes."""
        return self._voices(order)[2]

    def _voices(self, order: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The (players, games, size) voices, their (players, players, games, size) covariances, and the evidence."""
        counts, sums = self._counts[order[:-1]], self._sums[:-1]
        left = self._words / (1 + self._words * counts.sum(axis=0)[..., None])
        paired = (counts[:, None] * counts).reshape(-1, *counts.shape[1:]).transpose(2, 0, 1)
        precision = self._precision - (paired @ left.swapaxes(0, 1)).swapaxes(0, 1).reshape(
            len(counts), *sums[:, 0].shape
        )
        np.einsum("pp...->p...", precision)[...] += counts.sum(axis=1)[..., None]
        words = counts.transpose(2, 0, 1) @ (left * sums.sum(axis=0)).swapaxes(0, 1)
        pull = self._pull + sums.sum(axis=1)[order[:-1]] - words.swapaxes(0, 1)
        unsure, log_determinant = _inverted(precision)
        voices = (unsure * pull).sum(axis=1)
        return voices, unsure, ((voices * pull).sum(axis=0) - log_determinant).sum(axis=1, dtype=float) / 2


def _inverted(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverses of (n, n, ...) precisions, and the logs of their determinants.

    This is Gauss-Jordan elimination of all at once, since NumPy's own is slow on thousands of tiny matrices.
    """
    matrices, logs = matrices.copy(), np.zeros_like(matrices[0, 0])
    for at in range(len(matrices)):
        column = matrices[:, at].copy()
        logs += np.log(column[at])
        matrices[:, at], matrices[at, at] = 0, 1
        row = matrices[at] / column[at]
        matrices -= column[:, None] * row
        matrices[at] = row
    return matrices, logs
