"""Works out who said what in a whole game, by how alike the voices of its shouts are.

Many accounts of the game are kept side by side. In each, one round at a time is drawn anew given the voices that the
other rounds imply (Gibbs sampling), so the share of them that agree on a shout is its probability.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from referee.rules import Figure

from .print_sums import Expected, Print, PrintSums
from .weighing import Utterance

GAMES = 256
#: This share of prints say nothing about their speaker, as when a knock falls into the word.
STRAY = 0.015
#: A shout belongs to a voice if so many of the games give it to that voice's player.
SAME_VOICE = 0.95


@dataclass(frozen=True, eq=False)
class Group:
    """Utterances that are drawn together. `odds` has an axis for the accounts of each."""

    members: tuple[Utterance, ...]
    odds: np.ndarray

    def word(self, axis: int) -> int:
        """The index of the figure that a member most likely names first, whoever speaks."""
        shares = np.exp(self.odds - self.odds.max()).swapaxes(0, axis).reshape(self.odds.shape[axis], -1).sum(axis=1)
        figures = [list(Figure).index(account[0].figure) for account in self.members[axis].accounts[1:]]
        return int(np.bincount(figures, shares[1:]).argmax())


class Speakers:
    """`prints` must hold that of each utterance before it is drawn."""

    def __init__(self, players: Sequence[str], expected: Expected, prints: Mapping[Utterance, Print]) -> None:
        self._players, self._prints = players, prints
        self._sums, self._rng = PrintSums(GAMES, expected), np.random.default_rng(0)
        self._words: dict[Utterance, int] = {}
        self._chosen: dict[Utterance, np.ndarray] = {}
        self._speakers: dict[Utterance, np.ndarray] = {}
        self._swaps: dict[Utterance, dict[tuple[int, int], np.ndarray]] = {}
        self._voices: dict[int, list[Utterance]] = {}

    def draw(self, group: Group, trust: float = 1.0) -> list[np.ndarray]:
        """The probability of each member's accounts. With less `trust` in the prints, games change more freely."""
        for member in group.members:
            self._count(member, -1)
        odds = group.odds[None]
        for axis, member in enumerate(group.members):
            if member not in self._words:
                self._words[member] = group.word(axis)
            fits = trust * self._sums.fits(self._prints[member], self._words[member])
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
        unchanged = self._sums.evidence(order)
        order[[one, other]] = other, one
        gain = self._sums.evidence(order) - unchanged
        swapped = {member: self._swap(member, one, other)[chosen] for member, chosen in self._chosen.items()}
        for group in groups:
            before, after = (tuple(state[member] for member in group.members) for state in (self._chosen, swapped))
            gain += np.where(np.min(after, axis=0) < 0, -np.inf, group.odds[after]) - group.odds[before]
        taken = gain > self._rng.logistic(size=GAMES)
        self._chosen = {member: np.where(taken, swapped[member], chosen) for member, chosen in self._chosen.items()}
        self._sums.reorder(order, taken)

    def forget(self, utterance: Utterance) -> None:
        self._count(utterance, -1)
        for kept in self._chosen, self._words, self._speakers, self._swaps:
            kept.pop(utterance, None)
        others = {voice: [one for one in members if one is not utterance] for voice, members in self._voices.items()}
        self._voices = {voice: members for voice, members in others.items() if members}

    def voice(self, utterance: Utterance) -> int:
        """The number of an utterance's first voice: the millisecond of the first shout that was given it."""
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
        """Whose print it is, by each of its accounts: the first to speak."""
        if utterance not in self._speakers:
            self._speakers[utterance] = np.array(
                [self._players.index(a[0].player) if a else len(self._players) for a in utterance.accounts]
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
            speakers = self._speaker(utterance)[self._chosen[utterance]]
            self._sums.count(self._prints[utterance], self._words[utterance], speakers, sign)
