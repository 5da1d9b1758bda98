import csv
from collections import Counter

import cv2
import numpy as np
import pytest

from calibration.card_trial import outcome, picture_of, trials
from referee.media import Frame, read_picture
from referee.rules import ALL_CARDS
from referee.vision.detect.prominent import prominent_card
from sample_videos.simulator.decks import photographed_deck
from sample_videos.simulator.drawn_deck import drawn_face


def test_all_60_photos_are_read(shared):
    with (shared / "photos/cards/labels.tsv").open() as labels:
        rows = list(csv.DictReader(labels, delimiter="\t"))
    readings = [prominent_card(read_picture(shared / "photos/cards" / row["file"])) for row in rows]
    assert [(str(reading.card), reading.card.answer, reading.sure) for reading in readings] == [
        ("{colour1} {shape1}, {colour2} {shape2}".format(**row), row["answer"], True) for row in rows
    ]


@pytest.mark.parametrize(
    ("photo", "box", "card"),
    [
        ("beside-the-box.jpg", (0, 0, 700, 600), "red bottle, blue mouse"),
        ("mid-game.png", (10, 250, 190, 400), "white ghost, red mouse"),
        ("mid-game.png", (340, 260, 520, 400), "white mouse, green chair"),
        ("mid-game.png", (400, 60, 550, 210), "white mouse, blue book"),
        ("mid-game.png", (240, 0, 400, 105), "red ghost, green book"),
    ],
)
def test_other_owners_cards_which_the_reader_was_not_fitted_on(shared, photo, box, card):
    part = read_picture(shared / "photos/tables" / photo).crop(box, (box[2] - box[0], box[3] - box[1]))
    reading = prominent_card(Frame.from_picture(part))
    assert (str(reading.card), reading.sure) == (card, True)


@pytest.mark.parametrize(
    "photo", ["card-back.png", *(f"figures/{name}.png" for name in ("all-five", "bottle", "book", "ghost"))]
)
def test_a_back_or_a_figure_is_no_card(shared, photo):
    assert prominent_card(read_picture(shared / "photos" / photo)) is None


def test_strongly_changed_photos_are_read_or_referred(shared):
    tally = Counter(
        outcome(card, picture) for _, card, picture in trials(photographed_deck(shared / "photos/cards"), 60, 5)
    )
    assert tally["wrong"] == 0
    assert tally["referred"] <= 3


@pytest.mark.parametrize("card", ALL_CARDS[::13], ids=str)
def test_the_sample_deck_goes_through_the_same_reader(card):
    assert outcome(card, picture_of(drawn_face(card), "close", np.random.default_rng(1))) == "right"


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3), (64, 96)])
@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (60, 200, 235)])
def test_a_blank_picture_of_any_shape_is_no_card(size, colour):
    assert prominent_card(Frame.from_picture(np.full((*size, 3), colour, np.uint8))) is None


def test_a_beer_mat_is_no_card():
    mat = np.full((300, 300, 3), (70, 110, 160), np.uint8)
    cv2.rectangle(mat, (80, 50), (220, 250), (235, 235, 235), -1)
    cv2.rectangle(mat, (90, 60), (210, 240), (50, 200, 235), -1)
    cv2.circle(mat, (150, 130), 45, (30, 30, 170), -1)
    cv2.putText(mat, "PILS", (105, 215), cv2.FONT_HERSHEY_DUPLEX, 1.2, (120, 50, 20), 3)
    assert prominent_card(Frame.from_picture(mat)) is None
