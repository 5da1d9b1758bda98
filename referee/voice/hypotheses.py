"""The possible readings of a round's utterances, with their log odds by the words and by the game."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from referee.rules import Settings, Shout
from referee.rules.verdict import mistake_in

from .detector import JOINS_S
from .round_context import RoundContext
from .utterances import Utterance
from .vocabulary import FIGURES, logsumexp

#: The beam holds this many hypotheses at most, and none whose log odds by the words are this far below the best.
BEAM_SIZE, BEAM_WIDTH = 1500, 11.0


class Hypotheses:
    """`labels` is (hypotheses, utterances). Each is 5 * player + figure, or -1 for no name.

    `words` has each utterance's (players, figures) log odds against no name. `dropped` is the pruned mass.
    """

    def __init__(self, settings: Settings, context: RoundContext, words: Mapping[Utterance, np.ndarray]) -> None:
        self.settings, self.context, self.utterances, self.dropped = settings, context, tuple(words), 0.0
        self._swaps: dict[tuple[int, int], np.ndarray] = {}
        labels, odds = np.zeros((1, 0), int), np.zeros(1)
        for own in words.values():
            joint = odds[:, None] + np.r_[0, self._merge_mistakes(own).ravel()]
            count = min(BEAM_SIZE, (joint > joint.max() - BEAM_WIDTH).sum())
            before, choice = np.unravel_index(np.argsort(-joint, axis=None, kind="stable")[:count], joint.shape)
            labels, odds = np.column_stack([labels[before], choice - 1]), joint[before, choice]
            self.dropped += 1 - np.exp(logsumexp(odds) - logsumexp(joint))
        possible, players = np.ones(len(labels), bool), labels // len(FIGURES)
        for (one, first), (other, second) in combinations(enumerate(self.utterances), 2):
            if second.joining_logit is not None and second.at - first.at < JOINS_S:  # Nobody says two things at once.
                possible &= (players[:, one] != players[:, other]) | (players[:, one] < 0)
        self.labels = labels[possible] if possible.any() else labels
        odds = odds[possible] if possible.any() else odds
        self.odds = odds + [context.odds(settings, self.shouts(row)) for row in self.labels.tolist()]

    def shout(self, utterance: Utterance, label: int, error: float = 0.0) -> Shout:
        """It is later than the utterance by `error` times the utterance's mean error."""
        player, figure = divmod(label, len(FIGURES))
        return Shout(
            max(round(utterance.at + error * utterance.error_s, 3), 0.0), self.settings.players[player], FIGURES[figure]
        )

    def shouts(self, labels: Iterable[int], errors: Sequence[float] = ()) -> list[Shout]:
        rows = zip(self.utterances, labels, errors or [0.0] * len(self.utterances), strict=True)
        return [self.shout(one, label, error) for one, label, error in rows if label >= 0]

    def swapped(self, one: int, other: int) -> np.ndarray:
        """For each hypothesis, the index of that in which these two players have changed places, or -1."""
        if (one, other) not in self._swaps:
            players, indices = self.labels // len(FIGURES), {row.tobytes(): at for at, row in enumerate(self.labels)}
            changed = self.labels + (other - one) * len(FIGURES) * ((players == one) * 1 - (players == other))
            self._swaps[one, other] = np.array([indices.get(row.tobytes(), -1) for row in changed])
        return self._swaps[one, other]

    def _merge_mistakes(self, odds: np.ndarray) -> np.ndarray:
        """It does not matter which wrong name was said, so the likeliest takes the odds of all."""
        card = None if self.context.flip.doubt else self.context.flip.card
        wrong = [at for at, figure in enumerate(FIGURES) if mistake_in(Shout(0, "", figure), card, self.settings)]
        merged = odds.copy()
        if wrong:
            merged[:, wrong] = -np.inf
            merged[:, wrong[odds[:, wrong].max(axis=0).argmax()]] = np.logaddexp.reduce(odds[:, wrong], axis=1)
        return merged
