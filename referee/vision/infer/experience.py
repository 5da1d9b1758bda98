"""What the players' answers have taught in this game, so that one doubt does not come back round after round."""

from collections import defaultdict
from collections.abc import Hashable

from referee.rules.reasons import Reason
from referee.vision.track.arms import Hand

#: The fitted models count as much as answers to questions whose risks add up to this.
TRUST = 0.5
#: Answers lower the odds of a doubt to no less than this share.
LEAST_FACTOR = 0.25


class Experience:
    """A kind of doubt that keeps proving empty counts for less, and one that proves true for more."""

    def __init__(self) -> None:
        self._asked: dict[float, list[tuple[Reason, float]]] = defaultdict(list)
        self._wrong: dict[float, bool] = {}
        self.hands: dict[float, list[Hand]] = {}
        """The hands that were at each round's answer as it was taken, by the time of its flip."""

    def ask(self, flipped_at: float, reason: Reason, risk: float) -> None:
        self._asked[flipped_at].append((reason, risk))

    def answer(self, flipped_at: float, wrong: bool) -> None:
        """A later answer about a round replaces an earlier one."""
        self._wrong[flipped_at] = wrong

    def weigh(self, reason: Reason, risk: float) -> float:
        """The risk of a doubt, given how those like it have turned out."""
        answers = [
            (stated, wrong)
            for flipped_at, wrong in self._wrong.items()
            for other, stated in self._asked[flipped_at]
            if _kind(other) == _kind(reason)
        ]
        factor = (TRUST + sum(wrong for _, wrong in answers)) / (TRUST + sum(stated for stated, _ in answers))
        odds = risk * max(factor, LEAST_FACTOR)
        return odds / (odds + 1 - risk)


def _kind(reason: Reason) -> Hashable:
    """Two neighbours are confused whichever figure they take, and a figure is faint whoever takes it."""
    return reason.cause, tuple(reason.details.get("players", ())) or reason.details.get("figure")
