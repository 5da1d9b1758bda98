"""Works out who said what in a whole game, by how alike the voices of its shouts are.

Many accounts of the game are kept side by side. In each, one round at a time is drawn anew given the voices that the
other rounds imply (Gibbs sampling), so the share of them that agree on a shout is its probability.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from .weighing import Utterance

GAMES = 256
#: This share of prints say nothing about their speaker, as when a knock falls into the word.
STRAY = 0.025
#: A shout belongs to a voice if so many of the games give it to that voice's player.
SAME_VOICE = 0.95


class Expected(NamedTuple):
    """Of prints, which vary by 1 between one player's shouts: (players, size) means and variances of the players' own.

    The room and the microphone shift them all, with the variances `shared`.
    """

    means: np.ndarray
    variances: np.ndarray
    shared: np.ndarray


@dataclass(frozen=True, eq=False)
class Group:
    """Utterances that are drawn together. `odds` has an axis for the accounts of each."""

    members: tuple[Utterance, ...]
    odds: np.ndarray


class Speakers:
    """`prints` must hold that of each utterance before it is drawn."""

    def __init__(self, players: Sequence[str], expected: Expected, prints: Mapping[Utterance, np.ndarray]) -> None:
        self._players, self._prints = players, prints
        self._expected = Expected(*(part.astype(np.float32) for part in expected))
        self._rng = np.random.default_rng(0)
        # The last player stands for nobody: talk, and several voices at once.
        self._counts = np.zeros((GAMES, len(players) + 1), np.float32)
        self._sums = np.zeros((GAMES, len(players) + 1, len(expected.shared)), np.float32)
        self._chosen: dict[Utterance, np.ndarray] = {}
        self._speakers: dict[Utterance, np.ndarray] = {}
        self._swaps: dict[Utterance, dict[tuple[int, int], np.ndarray]] = {}
        self._voices: dict[int, list[Utterance]] = {}

    def draw(self, group: Group, trust: float = 1.0) -> list[np.ndarray]:
        """The probability of each member's accounts. With less `trust` in the prints, games change more freely."""
        for member in group.members:
            self._count(member, -1)
        centres, variances = self._voices_now()
        odds = group.odds[None]
        for axis, member in enumerate(group.members):
            fits = -trust / 2 * ((self._prints[member] - centres) ** 2 / variances + np.log(variances)).sum(axis=2)
            shares = np.exp(fits - fits.max(axis=1, keepdims=True))
            likeness = np.log((1 - STRAY) * shares / shares.mean(axis=1, keepdims=True) + STRAY)
            each = np.pad(likeness, ((0, 0), (0, 1)))[:, self._speaker(member)]
            odds = odds + each.reshape(GAMES, *(-1 if other == axis else 1 for other in range(len(group.members))))
        odds = odds.reshape(GAMES, -1)
        shares = np.exp(odds - odds.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        drawn = (shares.cumsum(axis=1)[:, :-1] < self._rng.random((GAMES, 1))).sum(axis=1)
        for member, chosen in zip(group.members, np.unravel_index(drawn, group.odds.shape), strict=True):
            self._chosen[member] = chosen
            self._count(member, 1)
        joint, axes = shares.mean(axis=0).reshape(group.odds.shape), range(len(group.members))
        return [joint.sum(axis=tuple(other for other in axes if other != axis)) for axis in axes]

    def pairs(self) -> list[tuple[int, int]]:
        """Players to `exchange`: every pair at a small table, and some drawn by lot at a large one."""
        pairs = list(combinations(range(len(self._players)), 2))
        return [pairs[index] for index in self._rng.permutation(len(pairs))[: 2 * len(self._players)]]

    def exchange(self, groups: Sequence[Group], one: int, other: int) -> None:
        """Try giving two players each other's voices throughout, which drawing one round at a time never would.

        The groups hold every utterance that has been drawn.
        """
        order = np.arange(len(self._players) + 1)
        order[[one, other]] = other, one
        gain = self._evidence(self._counts[:, order], self._sums[:, order]) - self._evidence(self._counts, self._sums)
        swapped = {member: self._swap(member, one, other)[chosen] for member, chosen in self._chosen.items()}
        for group in groups:
            before, after = (tuple(state[member] for member in group.members) for state in (self._chosen, swapped))
            gain += np.where(np.min(after, axis=0) < 0, -np.inf, group.odds[after]) - group.odds[before]
        taken = gain > self._rng.logistic(size=GAMES)
        self._chosen = {member: np.where(taken, swapped[member], chosen) for member, chosen in self._chosen.items()}
        self._counts[taken], self._sums[taken] = self._counts[taken][:, order], self._sums[taken][:, order]

    def forget(self, utterance: Utterance) -> None:
        self._count(utterance, -1)
        for kept in self._chosen, self._speakers, self._swaps:
            kept.pop(utterance, None)
        others = {voice: [one for one in members if one is not utterance] for voice, members in self._voices.items()}
        self._voices = {voice: members for voice, members in others.items() if members}

    def voice(self, utterance: Utterance) -> int:
        """The number of a lone shout's voice: the millisecond of the first shout that was given it."""
        own, nobody = self._speaker(utterance)[self._chosen[utterance]], len(self._players)

        def likeness(voice: int) -> float:
            said = np.array([self._speaker(member)[self._chosen[member]] for member in self._voices[voice]])
            votes = (said[..., None] == np.arange(nobody)).sum(axis=0)
            known = (own != nobody) & votes.any(axis=1)
            return float((known & (own == votes.argmax(axis=1))).sum() / (known.sum() + 1))

        voice = max(self._voices, key=likeness, default=None)
        if voice is None or likeness(voice) < SAME_VOICE:
            voice = max(round(1000 * utterance.heard.at), 0)
        self._voices.setdefault(voice, []).append(utterance)
        return voice

    def company(self, utterances: Sequence[Utterance]) -> np.ndarray:
        """How many of these utterances surely share each one's speaker."""
        said = np.array([self._speaker(utterance)[self._chosen[utterance]] for utterance in utterances])
        lone = said != len(self._players)
        return np.array([(((said == own) & lone).mean(axis=1) > SAME_VOICE).sum() for own in said])

    def _speaker(self, utterance: Utterance) -> np.ndarray:
        """Whose print it is, by each of its accounts."""
        if utterance not in self._speakers:
            self._speakers[utterance] = np.array(
                [self._players.index(a[0].player) if len(a) == 1 else len(self._players) for a in utterance.accounts]
            )
        return self._speakers[utterance]

    def _swap(self, utterance: Utterance, one: int, other: int) -> np.ndarray:
        """For each account, the one in which these players have changed places, or -1."""
        if (one, other) not in (swaps := self._swaps.setdefault(utterance, {})):
            names = {self._players[one]: self._players[other], self._players[other]: self._players[one]}
            places = {account: place for place, account in enumerate(utterance.accounts)}
            changed = (tuple(s._replace(player=names.get(s.player, s.player)) for s in a) for a in utterance.accounts)
            swaps[one, other] = np.array([places.get(account, -1) for account in changed])
        return swaps[one, other]

    def _count(self, utterance: Utterance, sign: int) -> None:
        if utterance in self._chosen:
            places = np.arange(GAMES), self._speaker(utterance)[self._chosen[utterance]]
            self._counts[places] += sign
            self._sums[places] += sign * self._prints[utterance]

    def _weighed(self, counts: np.ndarray, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """How much of each player's expected print is left, the shouts' pull away from it, and the room's shift."""
        counts, (means, variances, shared) = counts[:, :-1, None], self._expected
        left = 1 / (1 + counts * variances)
        pull = (sums[:, :-1] - counts * means) * left
        unsure = shared / (1 + shared * (counts * left).sum(axis=1, keepdims=True))
        return left, pull, pull.sum(axis=1, keepdims=True) * unsure, unsure

    def _voices_now(self) -> tuple[np.ndarray, np.ndarray]:
        """(games, players, size): the mean and variance of each player's next print."""
        left, pull, shift, unsure = self._weighed(self._counts, self._sums)
        means, variances, _ = self._expected
        return means + variances * pull + left * shift, 1 + variances * left + left**2 * unsure

    def _evidence(self, counts: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """The log probability of each game's prints, but for terms that no exchange of players changes."""
        left, pull, shift, unsure = self._weighed(counts, sums)
        each = np.log(left) - pull**2 / left / np.maximum(counts[:, :-1, None], 1) + pull * shift
        return (each.sum(axis=(1, 2)) + np.log(unsure + 1e-12).sum(axis=(1, 2))) / 2
