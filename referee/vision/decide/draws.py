"""A ruling's probability, by Monte Carlo: draw who took what and when, run the rules on each draw, and count."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from referee.rules import Grab, Settings
from referee.rules.draws import Draw
from referee.rules.verdict import Turn, judge
from referee.vision.spot.peaks import Grip

from .flips import EARLY_GRIP_S

DRAWS = 400
#: The spotter does not know the card. Given the card, the odds of a grip on another figure are multiplied by
#: WRONG_FIGURE_ODDS, and those of a round in which nobody takes the answer by UNANSWERED_ODDS.
WRONG_FIGURE_ODDS, UNANSWERED_ODDS = 0.5, 0.1
#: The odds that two grabs within this time are one player's, against two players'.
DOUBLE_GRAB_S, DOUBLE_GRAB_ODDS = 0.7, 0.1
#: The error in a grip's time beyond what the spotter states, and the error in a release's time.
GRIP_ERROR_S, RELEASE_ERROR_S = 0.01, 0.1


def to_grab(turn: Turn, grip: Grip, seat: int, at: float, release_error: float = 0.0) -> Grab:
    """A grip as the card lands counts as after the flip, since its player has seen the card."""
    at = max(at, turn.flip.at + 0.005) if at > turn.flip.at - EARLY_GRIP_S else at
    return Grab(at, str(seat), grip.figure, max(grip.until + release_error, at))


def sample_draws(
    settings: Settings, turn: Turn, grips: Sequence[Grip], owners: Sequence[np.ndarray], use_answer_prior: bool
) -> list[Draw]:
    """`owners` has each grip's probability of each seat. The weights add up to 1, and are the same on every run.

    A draw's choices are seats. Its players are named by their seats' numbers.
    """
    card, rng, columns, draws = turn.flip.card, np.random.default_rng(0), [], []
    answer = card.answer if use_answer_prior and card and settings.variant.action(card) == "grab" else None
    for grip, owner in zip(grips, owners, strict=True):
        happens, who, when = (rng.permuted(np.tile(np.arange(DRAWS), (3, 1)), axis=1) + 0.5) / DRAWS  # Stratified.
        odds = grip.probability * (WRONG_FIGURE_ODDS if answer and grip.figure is not answer else 1)
        seats = np.where(
            happens < odds / (odds + 1 - grip.probability), np.searchsorted(owner.cumsum(), who * owner.sum()), -1
        )
        times = grip.quantiles(when) + rng.logistic(0, GRIP_ERROR_S, DRAWS)
        columns.append(zip(seats.tolist(), times.tolist(), rng.normal(0, RELEASE_ERROR_S, DRAWS).tolist(), strict=True))
    for row in zip(*columns, strict=True) if grips else [()]:
        grabs = [to_grab(turn, grip, *drawn) for grip, drawn in zip(grips, row, strict=True) if drawn[0] >= 0]
        verdict = judge(settings, turn, grabs)
        doubles = sum(a.player == b.player and abs(a.at - b.at) < DOUBLE_GRAB_S for a, b in combinations(grabs, 2))
        weight = DOUBLE_GRAB_ODDS**doubles * (UNANSWERED_ODDS if answer and not verdict.right else 1)
        draws.append(Draw(tuple(seat for seat, *_ in row), verdict, weight))
    total = sum(draw.weight for draw in draws)
    return [replace(draw, weight=draw.weight / total) for draw in draws]
