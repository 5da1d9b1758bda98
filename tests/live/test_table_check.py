"""Set-up with the real networks, on the rendered sample game."""

import numpy as np

from referee.live.setup.table_check import TableCheck
from referee.media import Frame, Video
from referee.rules import Figure
from tests.samples import GAME, TRUTH


def test_figures_are_ticked_and_a_hand_among_them_takes_its_own_seat():
    table_check, hands = TableCheck({}), []
    with Video(GAME) as video:
        for frame in video.frames(0, 0.5):
            table_check.feed(frame, 30)
        state = table_check.state()
        assert (set(state["figures"]), state["advice"], state["hand"]) == (set(Figure), [], None)
        assert set(table_check.paints) == set(Figure)
        for start, end in [(1, 2), (12, 13), (19, 19.8)]:  # Each player flips a card in turn.
            seen = [table_check.feed(frame, 30) or table_check.state()["hand"] for frame in video.frames(start, end)]
            hands.append(next(filter(None, seen)))
    assert np.allclose(hands, [TRUTH["seats"][name] for name in ("Ana", "Chloé", "Ben")], atol=0.6)


def test_a_picture_without_a_table_gets_advice():
    table_check = TableCheck({})
    table_check.feed(Frame.from_picture(np.full((180, 320, 3), 20, np.uint8)), 10)
    advice = " ".join(table_check.state()["advice"])
    assert all(words in advice for words in ("ghost is not in view", "too dark", "10 frames a second"))
