import math
from dataclasses import replace

import pytest

from referee.rules import Figure
from referee.vision.track.figures import FigureTrack
from tests.vision.looks import ghost, hand, look, looks

STANDING = (1, [ghost()])


def followed(*spells):
    track = FigureTrack(Figure.GHOST)
    return track, [spell for seen in looks(*spells) if (spell := track.update(seen))]


def test_a_figure_that_is_left_alone_is_not_disturbed():
    track, spells = followed((3, [ghost(), hand(200, 3)]))
    assert (track.standing, spells) == (True, [])


def test_a_hidden_figure_has_not_left():
    track, (spell,) = followed(STANDING, (2, [hand(10, 3)]), STANDING)
    assert (spell.vacated_at, spell.rest, track.standing) == (math.inf, 0, True)


def test_a_figure_is_taken_and_put_back_elsewhere():
    track, (spell,) = followed(STANDING, (0.2, [hand(0j, 3)]), (1, [hand(250, 3)]), (1, [ghost(60j)]))
    assert (spell.since, spell.left_at, spell.until) == pytest.approx((1, 1.2, 2.3), abs=0.1)
    assert spell.rest == track.place.at == 60j


@pytest.mark.parametrize("held", [0.9, 0.4], ids=["plainly held", "barely held"])
def test_a_figure_that_is_held_still_beside_its_place_is_not_at_rest(held):
    _, (spell,) = followed(STANDING, (4, [ghost(35, held=held), hand(45, 3)]))
    assert spell.rest is None


def test_a_faint_figure_is_still_there_while_its_patch_is_unchanged():
    _, spells = followed((2, [ghost(score=0.3)]), (1, lambda time: look(time, unseen=[ghost()])))
    assert spells == []


def test_a_look_alike_does_not_stand_in_for_a_figure_that_is_away():
    decoy = ghost(40j, score=0.55)
    track, (spell,) = followed((2, [ghost(), decoy]), (3, [decoy]))
    assert (spell.rest, track.standing) == (None, False)
    assert track.glimpse.score < 0.1


def test_a_look_alike_is_given_up_when_the_figure_shows():
    track, spells = followed((1, [ghost(90, score=0.55)]), (2, [ghost(), ghost(90, score=0.55)]))
    assert (track.place.at, spells) == (0, [])


@pytest.mark.parametrize(
    ("score", "there_before", "place"),
    [(0.6, False, 90), (0.6, True, 0), (0.5, False, 0)],
    ids=["put down", "only overlooked", "fainter"],
)
def test_a_look_alike_that_never_moves_gives_way_to_a_figure_that_is_put_down(score, there_before, place):
    decoy, other = ghost(score=0.6), ghost(90, score=score)
    track, _ = followed((3, lambda time: look(time, decoy, unseen=[other] * there_before)), (3, [decoy, other]))
    assert track.place.at == place


def test_that_look_alike_is_not_returned_to_when_the_figure_grows_fainter():
    decoy = ghost(score=0.6)
    track, _ = followed((3, [decoy]), (2, [decoy, ghost(90, score=0.6)]), (5, [decoy, ghost(90, score=0.4)]))
    assert track.place.at == 90


def test_a_figure_that_is_put_down_under_a_hovering_hand_is_soon_at_rest():
    _, (spell, *_) = followed(STANDING, (1, [hand(250, 3)]), (1, [ghost(90j), hand(90j + 45, 3)]))
    assert spell.until == pytest.approx(2.3, abs=0.1)


def test_a_figure_that_is_put_down_lying_and_looks_faint_is_found_again():
    track, _ = followed(STANDING, (1, [hand(250, 3)]), (3, [ghost(90j, score=0.3)]))
    assert (track.standing, track.place.at) == (True, 90j)


def test_a_figure_behind_a_head_has_not_left():
    def dark(time):
        return replace(seen := look(time), picture=seen.picture // 5)

    _, (spell,) = followed(STANDING, (2, dark), STANDING)
    assert spell.vacated_at == math.inf
