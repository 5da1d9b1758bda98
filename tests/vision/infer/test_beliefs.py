import numpy as np
import pytest

from referee.rules import MAX_PLAYERS, Cause, Figure, Reason
from referee.vision.infer.beliefs import CUES, Customs
from referee.vision.infer.experience import Experience
from referee.vision.infer.inference import THRESHOLD

SEATS = np.eye(MAX_PLAYERS)


def believed(customs, first_chance, shown):
    """The probability of the first of two seats, once every cue has pointed to the seat `shown`."""
    chances = first_chance * SEATS[0] + (1 - first_chance) * SEATS[1]
    odds = chances * customs.odds(np.tile(SEATS[shown], (len(CUES), 1)), chances, 2)
    return odds[0] / odds.sum()


def test_whom_the_players_give_the_card_to_settles_a_doubt():
    assert believed(Customs(), 0.75, shown=0) > THRESHOLD


def test_the_players_never_overrule_the_camera():
    customs = Customs()
    for _ in range(30):
        believed(customs, 0.99, shown=0)
    assert believed(customs, 0.5, shown=1) >= 1 - THRESHOLD
    assert believed(customs, 0.995, shown=1) > THRESHOLD


def test_one_who_handles_the_cards_for_all_is_soon_no_evidence():
    customs = Customs()
    for winner in [0, 1] * 10:
        believed(customs, 0.01 + 0.98 * (winner == 0), shown=0)
    assert believed(customs, 0.6, shown=0) < 0.8


@pytest.mark.parametrize(("wrong", "least", "most"), [(False, 0.03, 0.1), (True, 0.3, 0.6)])
def test_answers_teach_how_much_one_kind_of_doubt_is_worth(wrong, least, most):
    experience, faint = Experience(), Reason(Cause.FIGURE_UNCLEAR, figure=Figure.MOUSE)
    for flipped_at in range(3):
        experience.ask(flipped_at, faint, 0.2)
        experience.answer(flipped_at, wrong)
    assert least < experience.weigh(faint, 0.15) < most
    assert experience.weigh(Reason(Cause.FIGURE_UNCLEAR, figure=Figure.BOOK), 0.15) == pytest.approx(0.15)
