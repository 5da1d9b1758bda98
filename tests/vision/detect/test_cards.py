import csv
import json
from collections import Counter

import cv2
import numpy as np
import pytest

from calibration.evaluation.cards import outcome, picture_of, reflection_trials, trials
from referee.media import Frame, Video, read_picture
from referee.rules import ALL_CARDS
from referee.vision.detect.card_classifier import read_card, rectify
from referee.vision.detect.card_search import prominent_card
from sample_videos.simulator.decks import photographed_deck, read_labels
from sample_videos.simulator.drawn_deck import drawn_face

#: Where the card lies in each of the shared photos, roughly, as shares of the photo's size.
IN_PHOTO = np.array([(0.1, 0.03), (0.9, 0.03), (0.9, 0.97), (0.1, 0.97)])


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
def test_other_owners_cards_which_the_classifier_was_not_trained_on(shared, photo, box, card):
    part = read_picture(shared / "photos/tables" / photo).crop(box, (box[2] - box[0], box[3] - box[1]))
    reading = prominent_card(Frame.from_picture(part))
    assert (str(reading.card), reading.sure) == (card, True)


@pytest.mark.parametrize(
    "photo", ["card-back.png", *(f"figures/{name}.png" for name in ("all-five", "bottle", "book", "ghost"))]
)
def test_a_back_or_a_figure_is_no_card(shared, photo):
    assert prominent_card(read_picture(shared / "photos" / photo)) is None


def test_strongly_changed_photos_are_read_or_referred(shared):
    counts = Counter(
        outcome(card, picture) for _, card, picture in trials(photographed_deck(shared / "photos/cards"), 60, 5)
    )
    assert counts["wrong"] == 0
    assert counts["referred"] <= 3


@pytest.mark.parametrize("card", ALL_CARDS[::13], ids=str)
def test_the_sample_deck_goes_through_the_same_classifier(card):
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


@pytest.mark.parametrize(("case", "photo"), [("glare", "14.jpg"), ("sleeve", "15.jpg"), ("sleeve", "20.jpg")])
def test_a_card_under_a_streak_or_a_spot_is_named_rightly(shared, case, photo):
    reading = prominent_card(read_picture(shared / "cases" / f"{case}-{photo}"))
    assert reading.card == read_labels(shared / "photos/cards")[photo]


def test_fresh_reflections_are_read_or_referred(shared):
    counts = Counter(outcome(card, picture) for _, card, picture in reflection_trials(shared / "photos/cards", 30, 5))
    assert counts["wrong"] == 0
    assert counts["referred"] <= 3


@pytest.mark.parametrize(("photo", "small_object_xy"), [("14.jpg", (0.33, 0.43)), ("20.jpg", (0.23, 0.7))])
def test_an_object_lost_in_glare_could_be_any_colour(shared, photo, small_object_xy):
    picture = read_picture(shared / "photos/cards" / photo).picture()
    size = np.array(picture.shape[1::-1])
    cv2.circle(picture, (size * small_object_xy).astype(int).tolist(), size[0] // 5, (255, 255, 255), cv2.FILLED)
    reading = read_card(Frame.from_picture(picture), IN_PHOTO * size)
    assert not reading.sure
    assert reading.probabilities[ALL_CARDS.index(read_labels(shared / "photos/cards")[photo])] > 0.02


def test_probabilities_cover_every_card_and_leave_the_rest_to_none():
    outline = np.array([(0, 0), (156, 0), (156, 246), (0, 246)])
    reading = read_card(Frame.from_picture(drawn_face(ALL_CARDS[7])), outline)
    assert reading.probabilities.shape == (len(ALL_CARDS),)
    assert 0.9 < reading.confidence == reading.probabilities[7] <= reading.probabilities.sum() <= 1
    assert read_card(Frame.from_picture(np.full((246, 156, 3), 128, np.uint8)), outline).probabilities.sum() < 0.01


def test_a_mirror_image_is_the_same_card_and_rectifies_to_the_printed_face(shared):
    size_wh = (52, 80)
    upright = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size_wh
    for photo, card in list(read_labels(shared / "photos/cards").items())[::3]:
        frame = read_picture(shared / "photos/cards" / photo)
        frames = frame, Frame.from_picture(frame.picture()[:, ::-1])
        plain, mirrored = (read_card(frame, IN_PHOTO * frame.size_wh) for frame in frames)
        assert plain.card == mirrored.card == card
        assert mirrored.confidence == pytest.approx(plain.confidence, abs=0.01)
        faces = [rectify(f, r.corners, upright, size_wh) for f, r in zip(frames, (plain, mirrored), strict=True)]
        assert cv2.absdiff(*faces).mean() < 3


@pytest.mark.parametrize(("clip", "number"), [("kitchen", 7), ("cloth", 7), ("crowd", 7), ("lamp", 7), ("jar", 7)])
def test_the_flipped_card_is_chosen_over_won_ones(shared, clip, number):
    played = json.loads((shared / "footage" / f"{clip}.json").read_text())["rounds"][number - 1]
    with Video(shared / "footage" / f"{clip}.mp4") as video:
        reading = prominent_card(next(video.frames(played["revealed_at"] + 0.6)))
    assert {str(item) for item in reading.card} == {"{colour} {shape}".format(**item) for item in played["card"]}
    assert reading.sure


@pytest.mark.parametrize("clip", ["hands/cups", "hands/blocks", "rooms/banana", "rooms/bread", "rooms/card"])
def test_hands_in_rooms_that_were_not_trained_on_are_no_card(shared, clip):
    with Video(shared / f"{clip}.mp4") as video:
        assert prominent_card(next(video.frames(1.5))) is None


@pytest.mark.parametrize("table", [(255, 255, 255), (70, 150, 200)])
def test_a_bare_hand_is_no_card(shared, table):
    for path in sorted((shared / "arms").glob("*.webp"))[::200]:
        hand = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        picture = np.where(hand[..., 3:] > 127, hand[..., :3], table).astype(np.uint8)
        assert prominent_card(Frame.from_picture(picture)) is None
