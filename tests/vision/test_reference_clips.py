"""Rounds of the reference footage, cut short or filmed badly."""

import json
import math

import cv2
import numpy as np
import pytest

from referee.media import Frame, Video
from referee.rules import Figure, Settings, play
from referee.vision.engine import Engine
from referee.vision.setup import Setup

#: The kitchen's third round.
THIRD = (15.0, 19.5)
#: Ben then takes the ghost.
TAKEN_AT = 17.556


def ruled(shared, clip, span, filmed=None, seated=True, lag_s=0):
    seats = json.loads((shared / f"footage/{clip}.json").read_text(encoding="utf-8"))["seats"]
    engine, events = Engine(seats if seated else None, offline=True), []
    engine.set_lag(lag_s)
    with Video(shared / f"footage/{clip}.mp4") as video:
        for frame in video.frames(*span, 30):
            events += engine.feed(
                Frame.from_picture(filmed(frame.picture(), frame.time), frame.time) if filmed else frame
            )
    events += engine.finish()
    return play(Settings(tuple(engine.seats.hours)), events)


def verdicts(game):
    return [(played.answer, played.winner, played.faults, played.doubts) for played in game.rounds]


@pytest.mark.parametrize(
    ("clip", "span", "answer", "winner", "faults"),
    [
        ("sprint", (9.9, 14), Figure.MOUSE, "Ben", ()),
        ("kitchen", (24.6, 29), Figure.CHAIR, "Ben", ()),
        ("kitchen", (45.6, 50), Figure.BOOK, "Ana", ("Ben",)),
    ],
)
def test_a_card_that_already_lies_there_is_judged_with_no_flip(shared, clip, span, answer, winner, faults):
    game = ruled(shared, clip, span)
    assert verdicts(game) == [(answer, winner, faults, ())]
    assert not game.rounds[0].flip.flip_seen


@pytest.mark.parametrize(
    ("clip", "span", "answer"), [("sprint", (6.3, 10.45), Figure.MOUSE), ("kitchen", (13, 17.8), Figure.GHOST)]
)
def test_the_taker_wins_although_the_clip_ends_just_after_the_grab(shared, clip, span, answer):
    game = ruled(shared, clip, span)
    assert verdicts(game) == [(answer, "Ben", (), ())]
    assert game.rounds[0].flip.flip_seen


def in_4k(picture, _):
    return cv2.copyMakeBorder(picture, 720, 720, 1280, 1280, cv2.BORDER_CONSTANT)


def wide_angle(picture, _):
    y, x = np.indices((720, 1280), np.float32) - np.float32([[[360]], [[640]]])
    stretch = 1 + 0.45 * (x**2 + y**2) / 640**2
    return cv2.remap(picture, 640 + x * stretch, 360 + y * stretch, cv2.INTER_LINEAR)


def hunting_focus(picture, time):
    return cv2.blur(picture, (1 + round(14 * max(math.sin(2.1 * time), 0)),) * 2)


@pytest.mark.parametrize("filmed", [in_4k, wide_angle, hunting_focus])
def test_the_lens_changes_no_ruling(shared, filmed):
    assert verdicts(ruled(shared, "kitchen", THIRD, filmed)) == [(Figure.GHOST, "Ben", (), ())]


def test_a_small_table_in_a_large_picture_needs_no_advice(shared):
    with Video(shared / "footage/kitchen.mp4") as video:
        setup = Setup.of(Frame.from_picture(in_4k(next(video.frames()).picture(), 0)), {})
    assert (len(setup.layout.figures), list(setup.advice())) == (5, [])


def test_a_lagging_computer_gives_the_same_ruling(shared):
    assert verdicts(ruled(shared, "kitchen", THIRD, lag_s=2)) == [(Figure.GHOST, "Ben", (), ())]


@pytest.mark.parametrize(("x", "y", "axes"), [(540, 600, (380, 460)), (830, 290, (190, 230))], ids=["all", "the ghost"])
def test_a_grab_behind_a_head_is_guessed_from_the_arms(shared, x, y, axes):
    def leaning(picture, time):
        centre = x, round(np.interp(time, (16.2, 16.5, 18.5, 18.8), (1200, y, y, 1200)))
        return cv2.ellipse(picture, centre, axes, 0, 0, 360, (25, 30, 40), cv2.FILLED)

    (played,) = ruled(shared, "kitchen", (15, 21.5), leaning).rounds
    (grab,) = played.attempts
    assert (grab.player, grab.figure, grab.at) == ("Ben", Figure.GHOST, pytest.approx(TAKEN_AT, abs=0.1))


def test_seats_are_found_from_a_low_camera(shared):
    assert len(ruled(shared, "jar", (0, 28), seated=False).scores) == 3


def test_a_card_that_comes_up_again_after_a_while_is_a_new_round(shared):
    engine, events = Engine({"Ana": 6, "Ben": 12}, offline=True), []
    for start, end, later in ((0, 14.5, 0), (1.5, 8, 40)):
        with Video(shared / "footage/kitchen.mp4") as video:
            for frame in video.frames(start, end, 30):
                frame.time += later
                events += engine.feed(frame)
    first, _, again = play(Settings(("Ana", "Ben")), events + engine.finish()).rounds
    assert (again.card, again.winner) == (first.card, first.winner)
    assert again.revealed_at == pytest.approx(first.revealed_at + 40, abs=0.2)


def test_a_camera_has_its_verdict_within_a_quarter_of_a_second_of_the_close(shared):
    engine, events = Engine({"Ana": 6, "Ben": 12}), []
    with Video(shared / "footage/kitchen.mp4") as video:
        for frame in video.frames(14.5, TAKEN_AT + 0.75, 30):
            events += engine.feed(frame)
    (played,) = play(Settings(("Ana", "Ben")), events).rounds
    assert (played.winner, played.status) == ("Ben", "decided")
    assert played.closed_at <= engine.pending_since
