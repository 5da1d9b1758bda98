"""A phone at the table, which films the sample game's first picture. The figures are really found in it."""

from functools import cache

import cv2
import numpy as np
import pytest

from referee.app.sample import SAMPLE
from referee.media import Frame, Video
from referee.rules import Figure, Flip, Grab
from referee.vision.decide.rotation import turn_between
from referee.vision.detect.figure_search import find_figures
from referee.vision.detect.locator import VIDEO_SPANS_MM
from tests.live.rig import MOUSE, plan, rigged, view, wait_for
from tests.live.test_verdicts import calls
from tests.media.devices.filming import KEY, TimedPhone, chunk, jpeg

STEP_S = 0.25


@cache
def table():
    with Video(SAMPLE) as video:
        return next(iter(video.frames())).picture()


@cache
def first_view():
    seen = view(0.0)
    for figure, found in find_figures(Frame.from_picture(table(), 0), {}, VIDEO_SPANS_MM).figures.items():
        seen.evidence["figures"][figure] = [found.at.real, found.at.imag]
    return seen


def turned(degrees):
    height, width = table().shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), -degrees, 1)
    return cv2.warpAffine(table(), turn, (width, height), borderMode=cv2.BORDER_REPLICATE)


class Hand:
    """Holds the phone, and sends a frame at a time."""

    def __init__(self, rig):
        self.rig, self.phone, self._number, self._take, self._time = rig, rig.camera, 0, 0, 0.0
        self._page = self.phone.join("Ana's")

    def film(self, picture, seconds, angle=None):
        """With an `angle` of the screen, it is a new take."""
        if angle is not None:
            self._take, self._time, self._angle = self._take + 1, 0.0, angle
        for _ in range(round(seconds / STEP_S)):
            items = [(KEY, self._time, jpeg(picture))]
            self.phone.receive(self._page, chunk(self._number, items, self._take, angle=self._angle))
            self._number, self._time = self._number + 1, self._time + STEP_S
            self.phone.moment += STEP_S
        wait_for(lambda: self.phone.latest and self.phone.now == self.phone.latest.time)  # No frame is waiting.
        return self.rig.state


@pytest.fixture
def hand(tmp_path):
    script = [first_view(), Flip(0.5, MOUSE), Grab(1.0, "Ben", Figure.MOUSE)]
    with rigged(tmp_path / "game.jsonl", script, camera=TimedPhone()) as rig:
        yield Hand(rig)


def test_the_phone_is_shown_the_figures_until_a_card_is_flipped(hand):
    assert list(wait_for(lambda: hand.rig.state["problems"])) == ["phone_waiting"]
    assert hand.film(table(), 0.5, angle=90)["problems"] == {}
    assert (hand.phone.display["phase"], set(hand.phone.display["seen"]["figures"])) == ("play", set(Figure))
    hand.film(table(), 0.5)
    assert hand.phone.display["seen"] is None


def test_a_round_that_a_stall_held_up_is_judged_late_and_in_full(hand):
    hand.film(table(), 0.75, angle=90)
    hand.phone.moment += 3
    assert list(hand.rig.state["problems"]) == ["phone_stalled"]
    state = hand.film(table(), 3)
    assert (calls(state), state["problems"]) == ([("Ben", [], "decided")], {})


@pytest.mark.parametrize(("quarters", "angle"), [(0, 0), (1, 0), (2, 270)])
def test_a_quarter_or_half_turn_is_undone(hand, monkeypatch, quarters, angle):
    """A phone that lies flat turns its picture at a touch."""
    hand.film(table(), 2, angle=90)
    judged, match = [], hand.rig.session.match
    monkeypatch.setattr(match, "feed", lambda frame, *rest, feed=match.feed: (judged.append(frame), feed(frame, *rest)))
    state = hand.film(np.rot90(table(), quarters), 0.5, angle)
    assert (state["phase"], list(state["problems"])) == ("play", ["phone_gap"])
    assert all(cv2.absdiff(frame.picture(), table()).mean() < 3 for frame in judged)


def test_any_other_turn_pauses_the_game_until_it_is_put_back_or_vouched_for(hand):
    hand.film(table(), 2, angle=90)
    state = hand.film(turned(45), 0.25, angle=90)
    assert (state["phase"], list(state["problems"])) == ("paused", ["phone_turned"])
    assert hand.phone.display["problems"] == ["phone_turned"]
    assert hand.film(table(), 1)["phase"] == "play"
    assert hand.film(np.zeros((640, 360, 3), np.uint8), 0.25, angle=0)["phase"] == "paused"
    hand.rig.session.do(hand.rig.session.match.resume)
    state = hand.film(np.zeros((640, 360, 3), np.uint8), 1.25)
    assert (state["phase"], "phone_turned" in state["problems"]) == ("play", False)


def test_a_turn_of_which_the_browser_says_nothing_pauses_the_game_too(tmp_path):
    """As when the screen is locked one way up. The real engine watches."""
    with rigged(tmp_path / "game.jsonl", begin="setup", camera=TimedPhone()) as rig:
        hand = Hand(rig)
        hand.film(table(), 0.25, angle=0)
        rig.session.do(lambda: rig.session.start(plan()))
        assert hand.film(table(), 2)["phase"] == "play"
        state = hand.film(turned(180), 4)
        assert (state["phase"], list(state["problems"])) == ("paused", ["phone_turned"])
        assert hand.film(table(), 1.25)["phase"] == "play"


def test_figures_that_have_changed_places_show_no_turn():
    circle = dict(zip(Figure, np.exp(2j * np.pi * np.arange(5) / 5), strict=True))
    assert turn_between(circle, {figure: 3j * at + 7 for figure, at in circle.items()}) == pytest.approx(90)
    assert turn_between(circle, circle | {Figure.GHOST: 5}) == pytest.approx(0)
    assert turn_between(circle, circle | {Figure.GHOST: circle[Figure.BOOK], Figure.BOOK: circle[Figure.GHOST]}) is None
    assert turn_between(circle, dict(list(circle.items())[:3])) is None
