from referee.rules import Cause, Doubt, Figure, Grab, Reason
from referee.watching import _renamed

NAMES = {"2 o'clock": "Ana", "12 o'clock": "Ben"}


def test_seats_get_their_names_in_doubts_too():
    reason = Reason(Cause.WHO_TOOK, figure=Figure.BOOK, players=list(NAMES))
    grab = _renamed(Grab(1, "2 o'clock", Figure.BOOK, doubt=reason, evidence={"rivals": {"12 o'clock": 1.1}}), NAMES)
    assert (grab.player, grab.evidence["rivals"], grab.doubt.details["players"]) == (
        "Ana",
        {"Ben": 1.1},
        ["Ana", "Ben"],
    )
    assert _renamed(Doubt(1, reason), NAMES).reason == "Ana or Ben may have taken the book."
