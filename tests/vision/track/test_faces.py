import math

import pytest

from referee.rules import ALL_CARDS
from referee.vision.track.card_tracks import Cards
from tests.vision.looks import face, hand, looks

ONE, OTHER = ALL_CARDS[3], ALL_CARDS[70]


def showing(card, confidence=0.99, at=0j):
    return lambda time: [face(at, time, card, confidence)]


def followed(*spells):
    cards, earlier, tracks = Cards(), [], []
    for seen in looks(*spells):
        tracks += cards.update(seen, earlier)
        earlier.append(seen)
    return tracks


def test_a_card_lasts_while_an_arm_is_over_it():
    (track,) = followed((1, showing(ONE)), (5, [hand(0j, 6)]), (1, showing(ONE, at=8)))
    assert (track.card, track.gone_at) == (ONE, math.inf)


def test_a_card_is_gone_once_its_place_is_bare():
    (track,) = followed((1, showing(ONE)), (1, [hand(0j, 6)]), (1, []))
    assert track.gone_at == pytest.approx(2, abs=0.1)


def test_a_card_that_is_flipped_onto_another_is_a_new_one():
    under, over = followed((1, showing(ONE)), (0.4, [hand(0j, 6)]), (1, showing(OTHER)))
    assert (under.gone_at, over.card, over.over.card) == (over.since, OTHER, ONE)


def test_a_plain_frame_outvotes_those_under_a_reflection():
    (track,) = followed((1, showing(OTHER, 0.5)), (0.2, showing(ONE)), (1, showing(OTHER, 0.5)))
    assert track.card == ONE


def test_many_poor_frames_do_not_make_a_card_sure():
    (track,) = followed((5, showing(ONE, 0.7)))
    assert (track.card, track.reading.card) == (None, ONE)


@pytest.mark.parametrize("plainest", [0.93, 0.99])
def test_a_card_that_is_read_poorly_as_it_lands_on_another_is_still_a_new_one(plainest):
    under, over = followed((0.2, showing(ONE)), (0.3, showing(OTHER, 0.88)), (1, showing(OTHER, plainest)))
    assert (under.card, over.card) == (ONE, OTHER)
