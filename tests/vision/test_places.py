"""A table of made-up looks, with the card in play given, so that only the figures' watchers are tested."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from referee.rules import Doubt, Figure, Flip, Grab, Release
from referee.vision.detect.finder import FACE, Detection
from referee.vision.detect.reader import Reading
from referee.vision.geometry import Similarity, from_hour
from referee.vision.layout import Layout
from referee.vision.lying import Lying
from referee.vision.places import Place
from referee.vision.play import REACTION_S, Play
from referee.vision.reaches import Reaches
from referee.vision.scene import Scene
from referee.vision.seats import Seats
from sample_videos.simulator.drawn_deck import drawn_deck
from tests.vision.looks import hand, sighting

SPOTS = {figure: 100 * from_hour(2.4 * index) for index, figure in enumerate(Figure)}
STEP_S = 0.05
GHOST, BOOK = Figure.GHOST, Figure.BOOK


class Table:
    def __init__(self, hidden=()):
        view = SimpleNamespace(squash=1, to_pixels=lambda _: Similarity())
        self.scene = Scene(view, Seats({"Ana": 3, "Ben": 9}), None, 0.9)
        self.scene.search = lambda _, since: [look for look in self.scene.sightings if look.time >= since]
        self.places = {figure: Place(figure, self.scene) for figure in Figure}
        self.play = Play(list(self.places.values()), Layout(self.scene))
        self.reaches = Reaches(self.scene, list(self.places.values()), self.play)
        self.standing = {figure: Detection(figure, at, 0.8) for figure, at in SPOTS.items() if figure not in hidden}
        self.now, self.events, self.cards = 0.0, [], []
        self.wait(0.5)

    def look(self, *things):
        self.now = round(self.now + STEP_S, 3)
        self.scene.sightings.append(look := sighting(self.now, *self.standing.values(), *things))
        for place in self.places.values():
            self.events += place.update(look, in_play=True)
        self.events += [*self.play.update(self.now, self.cards), *self.reaches.update(self.now)]

    def wait(self, seconds):
        for _ in range(round(seconds / STEP_S)):
            self.look()

    def show(self, answer):
        card = next(card for card in drawn_deck() if card.answer is answer)
        face = Lying(Detection(FACE, 200j, 0.9), self.scene.sightings[-1], self.now, self.now, True, False)
        face.count(Reading(card, 1.0, np.zeros((4, 2)), self.now))
        self.cards = [face]
        self.events += self.play.begin(face, self.now, None)

    def reach(self, hour, to, takes=None, puts=None, also=()):
        """A hand comes from that hour, stops at a point, and goes back. `also` are the hours of hands beside it."""
        for index, away in enumerate([200, 120, 50, 0, 0, 0, 50, 120, 200]):
            if index == 3:
                self.standing.pop(takes, None)
            if index == 6 and puts:
                self.standing[puts] = Detection(puts, to, 0.8)
            beside = [hand(to + (away + 70) * from_hour(other), other, 0.02) for other in also]
            self.look(hand(to + away * from_hour(hour), hour, 0.15 if takes else 0.02), *beside)
        self.wait(0.5)

    def said(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


def in_a_round(answer, hidden=()):
    table = Table(hidden)
    table.show(answer)
    table.wait(1)
    return table


def test_an_unseen_figure_does_not_put_a_plain_grab_in_doubt():
    table = in_a_round(GHOST, hidden=[BOOK])
    table.reach(3, SPOTS[GHOST], takes=GHOST)
    assert [(grab.player, grab.figure, grab.doubt) for grab in table.said(Grab)] == [("Ana", GHOST, None)]
    assert (table.said(Doubt), table.said(Flip)[0].doubt) == ([], None)


@pytest.mark.parametrize(("hidden", "doubts"), [([BOOK], 1), ([], 0)], ids=["one is unseen", "all are in view"])
def test_a_reach_for_nothing_is_doubted_only_if_a_figure_may_stand_there(hidden, doubts):
    table = in_a_round(GHOST, hidden)
    table.reach(9, 0j)
    assert ["gone for the book" in doubt.reason for doubt in table.said(Doubt)] == [True] * doubts


def test_a_reach_for_a_look_alike_is_doubted():
    table = in_a_round(GHOST)
    table.standing["twin"] = Detection(BOOK, 0j, 0.7)
    table.wait(0.3)
    table.reach(9, 0j, takes="twin")
    assert ["gone for the book" in doubt.reason for doubt in table.said(Doubt)] == [True]


@pytest.mark.parametrize(("hidden", "doubts"), [([GHOST], 1), ([], 0)], ids=["unseen", "in view"])
def test_an_answer_that_nobody_took_must_have_been_in_view(hidden, doubts):
    table = in_a_round(GHOST, hidden)
    table.reach(3, SPOTS[BOOK], takes=BOOK)
    assert len([event for event in table.play.finish() if isinstance(event, Doubt)]) == doubts


def test_an_answer_that_seems_only_to_have_been_pushed_is_doubted():
    table = in_a_round(GHOST)
    table.standing[GHOST] = replace(table.standing[GHOST], at=SPOTS[GHOST] + 40)
    table.look(hand(SPOTS[GHOST] - 30, 9))
    table.wait(1)
    assert ["ghost moved" in event.reason for event in table.play.finish()] == [True]


@pytest.mark.parametrize(("rivals", "hour", "doubts"), [([9], 9, 1), ([9], 3, 0), ([], 9, 0)])
def test_a_grab_is_doubted_if_a_rival_for_it_puts_the_figure_back(rivals, hour, doubts):
    table = in_a_round(GHOST)
    table.reach(3, SPOTS[GHOST], takes=GHOST, also=rivals)
    table.wait(1)
    table.reach(hour, SPOTS[GHOST] + 8, puts=GHOST)
    assert [event.player for event in table.said(Grab | Release)] == ["Ana", "Ana"]
    assert [doubt.reason for doubt in table.said(Doubt)] == [
        "Ana seemed to take the ghost, but Ben put it back."
    ] * doubts


def test_a_figure_that_blinks_was_never_away():
    table = Table()
    ghost = table.standing.pop(GHOST)
    table.wait(0.3)
    blinked = table.now
    table.standing[GHOST] = ghost
    table.wait(0.5)
    assert not table.places[GHOST].away_at(blinked)
    assert table.events == []


def test_a_card_that_a_figure_hid_is_dated_before_the_grab():
    table = Table()
    table.wait(2)
    table.reach(3, SPOTS[GHOST], takes=GHOST)
    table.show(GHOST)
    table.look()
    (grab,), (flip,) = table.said(Grab), table.said(Flip)
    assert flip.at == pytest.approx(grab.at - REACTION_S)
    assert "only after a figure was taken" in flip.doubt
