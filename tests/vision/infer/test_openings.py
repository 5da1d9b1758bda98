"""Which faces begin a round, and when. The fitted models are replaced, so that only the logic around them is tested."""

import math
from dataclasses import replace

import numpy as np
import pytest

from referee.rules import ALL_CARDS, Figure, Flip, Grab, Settings, play
from referee.vision.detect.observation import BACK, Detection
from referee.vision.infer import grabs
from referee.vision.infer.candidates import Candidates
from referee.vision.infer.contests import Bench, Contest
from referee.vision.infer.flips import Flips
from referee.vision.infer.grabs import Readings, Take
from referee.vision.infer.inference import Inference
from referee.vision.infer.signals import NAMES
from referee.vision.track.figures import Disturbance, Spot
from referee.vision.track.seats import Seats
from referee.vision.track.tracker import Tracker
from tests.vision.looks import face, ghost, hand, looks

PLACES = dict(zip(Figure, (-90, 90, 90j, -90j, 0), strict=True))
LEFT, MIDDLE, RIGHT = -150 + 220j, 220j, 150 + 220j


def asking_for(figure, index=0):
    return [card for card in ALL_CARDS if card.answer is figure][index]


@pytest.fixture
def watched(monkeypatch):
    """Gives the events of a table. `cards` and `away` say from when to when a card shows and a figure does not.

    While it is `hidden`, a hand lies on the place at the left. A figure that has been away comes back to its place.
    """

    def read(figure, signals):
        gone_at = signals.times[signals.values[0, :, NAMES.index("gone")].argmax()]
        return Readings(figure, 0, 0, (Take(figure, 0, gone_at, 0.03, 1),), 0, {})

    def watched(cards, away, unlikely=(), hidden=(0, 0), hindsight=True):
        def shown(time):
            standing = [f for f in Figure if not any(f is other and a <= time < b for other, a, b in away)]
            faces = [face(at, time, card) for card, at, since, until in cards if since <= time < until]
            hands = [hand(LEFT, 6)] * (hidden[0] <= time < hidden[1])
            return [*(Detection(figure, PLACES[figure], 0.8) for figure in standing), *faces, *hands]

        monkeypatch.setattr(
            Flips, "_weigh", lambda _, track, now: (0.1 if track.card in unlikely else 0.99, track.since)
        )
        seats = Seats({"Ana": 6, "Ben": 12})
        tracker, inference = Tracker(seats), Inference(seats, Settings(("Ana", "Ben")), hindsight)
        events = [event for seen in looks((13, shown)) for event in inference.update(tracker.update(seen))]
        return [*events, *inference.finish()]

    monkeypatch.setattr(grabs, "read", read)
    return watched


def flips(events):
    return [(event.card, round(event.at)) for event in events if isinstance(event, Flip)]


def test_a_card_that_is_laid_on_a_long_hidden_one_does_not_take_an_earlier_round_s_answer(watched):
    under, first, second = asking_for(Figure.BOOK), asking_for(Figure.GHOST), asking_for(Figure.GHOST, 1)
    events = watched(
        cards=[(under, LEFT, 0, 0.6), (first, RIGHT, 2, 6), (second, LEFT, 8, 13)],
        away=[(Figure.GHOST, 3, 5), (Figure.GHOST, 9, 11)],
        unlikely=[under],
        hidden=(0.6, 8),
    )
    assert flips(events) == [(first, 2), (second, 8)]


@pytest.mark.parametrize("hindsight", [True, False], ids=["a file", "a camera"])
@pytest.mark.parametrize(
    ("ghost_back", "book_back"), [(13, 7.5), (4, 13)], ids=["the last figure stays away", "its own figure stays away"]
)
def test_an_unlikely_flip_whose_answer_is_taken_is_a_round(watched, ghost_back, book_back, hindsight):
    first, second, third = map(asking_for, (Figure.GHOST, Figure.BOOK, Figure.CHAIR))
    events = watched(
        cards=[(first, LEFT, 1, 13), (second, MIDDLE, 5, 13), (third, RIGHT, 7.6, 13)],
        away=[(Figure.GHOST, 2, ghost_back), (Figure.BOOK, 6, book_back), (Figure.CHAIR, 8.2, 11)],
        unlikely=[second],
        hindsight=hindsight,
    )
    assert flips(events) == [(first, 1), (second, 5), (third, 8)]
    assert [event.figure for event in events if isinstance(event, Grab)] == [Figure.GHOST, Figure.BOOK, Figure.CHAIR]


def test_a_card_that_cannot_be_read_is_a_round_although_its_answer_left_unseen(watched, monkeypatch):
    following = asking_for(Figure.CHAIR)
    monkeypatch.setattr(Disturbance, "left_at", math.inf)
    events = watched(
        cards=[(None, LEFT, 2, 5), (following, RIGHT, 5.5, 13)], away=[(Figure.BOOK, 4.5, 13), (Figure.CHAIR, 7, 9)]
    )
    assert flips(events) == [(None, 2), (following, 6)]


def test_a_card_that_is_first_read_after_its_answer_begins_one_round(watched):
    under, late = asking_for(Figure.BOOK), asking_for(Figure.GHOST)
    events = watched(
        cards=[(under, LEFT, 0.5, 4), (late, LEFT, 7.7, 13)],
        away=[(Figure.BOOK, 1.5, 3), (Figure.GHOST, 6, 7.5), (Figure.GHOST, 9, 11)],
        hidden=(4, 7.7),
    )
    assert [card for card, _ in flips(events)] == [under, late]


@pytest.mark.parametrize(
    ("book_back", "winner", "status"), [(3.5, "Ana", "decided"), (4.05, None, "review"), (5, None, "decided")]
)
def test_a_wrong_figure_that_is_put_down_just_as_the_right_one_is_taken_is_a_question(
    watched, book_back, winner, status
):
    events = watched([(asking_for(Figure.GHOST), LEFT, 1, 13)], [(Figure.BOOK, 2, book_back), (Figure.GHOST, 4, 6)])
    [played] = play(Settings(("Ana", "Ben")), events).rounds
    assert (played.winner, played.status) == (winner, status)


def test_that_is_a_question_with_a_camera_too_while_the_second_grab_is_not_yet_sure(watched, monkeypatch):
    def less_sure(figure, signals, read=grabs.read):
        sure = read(figure, signals)
        unsure = replace(sure, untaken=0.07, takes=(replace(sure.takes[0], chance=0.93),))
        return unsure if figure is Figure.GHOST else sure

    monkeypatch.setattr(grabs, "read", less_sure)
    away = [(Figure.BOOK, 2, 4.05), (Figure.GHOST, 4, 6)]
    events = watched([(asking_for(Figure.GHOST), LEFT, 1, 13)], away, hindsight=False)
    assert [played.status for played in play(Settings(("Ana", "Ben")), events).rounds] == ["review"]


@pytest.mark.parametrize(("rests_at", "opens"), [(-200, False), (-90, True)], ids=["set aside", "put back"])
def test_a_figure_that_was_set_aside_is_fetched_without_a_new_round(rests_at, opens):
    def spell(at, *times):
        return Disturbance(Figure.GHOST, Spot(ghost(at), at, 0.8, 0, 0, np.zeros(0)), times[0], until=times[1])

    def taken(at):
        return Readings(Figure.GHOST, 0, 0, (Take(Figure.GHOST, 0, at, 0.03, 1),), 0, {})

    seats, settings = Seats({"Ana": 6, "Ben": 12}), Settings(("Ana", "Ben"))
    tracker, table = Tracker(seats), [Detection(BACK, MIDDLE, 0.9), hand(MIDDLE, 6)]
    scenes = [tracker.update(seen) for seen in looks((6, lambda _: table))]
    contest = Contest(Flip(1, asking_for(Figure.GHOST)), None, 1, 1, Bench(settings, seats, 0.9))
    contest.admit(spell(-90, 1.8, 3), taken(2))
    opening = Candidates(settings, scenes, [contest], 0.9).unseen(spell(rests_at, 4.8, math.inf), taken(5))
    assert bool(opening) == opens


@pytest.mark.parametrize(("others", "new"), [(0, True), (2, False)], ids=["flipped again", "being counted"])
def test_a_card_that_returns_long_after_is_new_unless_others_are_dealt_with_it(others, new):
    first, back, *dealt = map(asking_for, Figure)
    cards = [(first, LEFT, 1, 4), (back, RIGHT, 1, 2), (back, LEFT, 28, 30)]
    cards += [(card, MIDDLE, 26 + index, 26.6 + index) for index, card in enumerate(dealt[:others])]

    def shown(time):
        faces = [face(at, time, card) for card, at, since, until in cards if since <= time < until]
        return [*faces, *[ghost()] * (not 3 < time < 5)]

    tracker, guesses, scenes = Tracker(Seats({"Ana": 6})), Flips(), []
    for seen in looks((30, shown)):
        scenes.append(tracker.update(seen))
        guesses.update(scenes[-50:])
    assert guesses.is_new([track for scene in scenes for track in scene.new_cards][-1]) == new
