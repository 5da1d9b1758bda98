"""The sample game, cut, filtered and joined as people's recordings are."""

import logging

import cv2
import numpy as np
import pytest

from referee import Referee, judge
from referee.errors import InputError
from referee.media import Video
from referee.rules import Figure
from tests.media.clips import write_clip
from tests.samples import GAME, PLAYERS, TRUTH

QUICK = {"preset": "ultrafast", "crf": "18"}
ROUNDS = TRUTH["rounds"]


def pictures(start, end, rate=15, source=GAME):
    with Video(source) as video:
        return [frame.picture() for frame in video.frames(start, end, rate)]


def judged(tmp_path, frames, players=PLAYERS, rate=15):
    return judge(write_clip(tmp_path / "clip.mp4", frames, rate=rate, options=QUICK), players)


def rulings(judgement):
    return [(played.winner, list(played.faults), played.status) for played in judgement.game.rounds]


def true_rulings(*numbers):
    return [(ROUNDS[number - 1]["winner"], ROUNDS[number - 1]["faults"], "decided") for number in numbers]


def grey(picture):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def test_a_flip_onto_the_last_card_just_after_the_start_is_the_round(tmp_path, shared):
    played, _ = judged(tmp_path, pictures(6, 11, source=shared / "lively/kids.mp4"), None).game.rounds
    assert (played.answer, played.winner, played.status) == (Figure.BOOK, "12 o'clock", "decided")


def test_a_figure_that_is_not_on_the_table_is_named_and_never_grabbed(tmp_path):
    def without_the_mouse(picture):
        picture[228:338, 812:908] = np.linspace(picture[228:338, 811], picture[228:338, 908], 96, axis=1)
        return picture

    judgement = judged(tmp_path, [*map(without_the_mouse, pictures(0, 5))])
    assert rulings(judgement) == true_rulings(1)
    assert [grab.figure for grab in judgement.game.rounds[0].attempts] == [Figure.CHAIR]
    assert "The mouse is not in view" in " ".join(judgement.warnings)


def test_a_rival_who_takes_nothing_is_found_without_seats(tmp_path):
    game = judged(tmp_path, pictures(18, 23), None).game
    ((grab,),) = (played.attempts for played in game.rounds)
    ((rival, arrived),) = grab.evidence["rivals"].items()
    assert rival in {"1 o'clock", "2 o'clock"} & set(game.scores)
    assert arrived == pytest.approx(grab.evidence["arrived"], abs=0.3)


def test_rounds_in_black_and_white_are_listed_for_review(tmp_path):
    judgement = judged(tmp_path, [*pictures(0, 5.5), *map(grey, pictures(5.5, 16))])
    assert rulings(judgement)[0] == true_rulings(1)[0]
    assert [played.status for played in judgement.game.rounds] == ["decided", "review", "review"]
    assert "black and white" in " ".join(judgement.warnings)


def test_a_video_that_is_black_and_white_throughout_says_so(tmp_path):
    judgement = judged(tmp_path, [*map(grey, pictures(0, 5))])
    assert [played.status for played in judgement.game.rounds] == ["review"]
    assert "black and white" in " ".join(judgement.warnings)


def test_an_empty_table_in_black_and_white_is_refused_for_its_colour(tmp_path):
    with pytest.raises(InputError, match="black and white"):
        judged(tmp_path, [grey(pictures(0, 0.1)[0])] * 15)


def test_interlacing_makes_no_round_of_the_card_that_already_lay_there(tmp_path):
    fields = pictures(4.5, 10, 30)
    for top, bottom in zip(fields[::2], fields[1::2], strict=False):
        top[1::2] = bottom[1::2]
    assert rulings(judged(tmp_path, fields[::2])) == true_rulings(2)


def test_times_run_on_where_two_joined_parts_step_back(tmp_path):
    start, joined = 11.2, tmp_path / "joined.ts"
    for name, frames, first in (("a.ts", pictures(start, 13.2, 30), 0), ("b.ts", pictures(13.2, 15.2, 30), 1.5)):
        times = [10 + first + index / 30 for index in range(len(frames))]
        write_clip(tmp_path / name, frames, times=times, options=QUICK)
    joined.write_bytes((tmp_path / "a.ts").read_bytes() + (tmp_path / "b.ts").read_bytes())
    (played,) = judge(joined, PLAYERS).game.rounds
    assert [start + grab.at for grab in played.attempts] == pytest.approx([13.45, 13.96], abs=0.05)


def test_slow_motion_that_nobody_declared_is_for_review(tmp_path):
    judgement = judged(tmp_path, pictures(11.5, 16.5, rate=30), rate=8)
    assert [played.status for played in judgement.game.rounds] == ["review"]
    assert "looks like slow motion" in " ".join(judgement.warnings)


def test_a_video_may_begin_with_a_still_table(tmp_path):
    still, rng = pictures(0, 0.05)[0], np.random.default_rng(0)
    lead = [cv2.add(still, rng.integers(0, 6, still.shape, np.uint8)) for _ in range(100)]
    assert rulings(judged(tmp_path, [*lead, *pictures(0, 6)])) == true_rulings(1)


def test_a_flip_just_before_the_end_is_listed_unanswered(tmp_path):
    _, last = judged(tmp_path, pictures(0, ROUNDS[1]["revealed_at"] + 0.8)).game.rounds
    assert (last.answer, last.winner, last.attempts) == (ROUNDS[1]["answer"], None, ())


def test_a_round_just_before_a_long_pause_is_kept(tmp_path):
    first, second = pictures(0, 4.6), pictures(4.6, 9.5)
    times = [*np.arange(len(first)) / 15, *np.arange(4.8, 45, 0.25), *45 + np.arange(len(second)) / 15]
    frames = [*first, *first[-1:] * (len(times) - len(first) - len(second)), *second]
    assert rulings(judge(write_clip(tmp_path / "a.mp4", frames, times=times, options=QUICK), PLAYERS)) == true_rulings(
        1, 2
    )


@pytest.mark.parametrize(
    ("degrees", "scale", "shift"),
    [(3, 1, (70, -40)), (0, 1.35, (0, 0)), (-8, 0.7, (-200, 60))],
    ids=["knocked", "zoomed", "propped again"],
)
def test_the_table_is_followed_when_the_camera_moves_between_rounds(tmp_path, degrees, scale, shift):
    view = cv2.getRotationMatrix2D((680, 360), degrees, scale)
    view[:, 2] += shift
    moved = [cv2.warpAffine(one, view, (1280, 720), borderMode=cv2.BORDER_REPLICATE) for one in pictures(4.6, 9.5)]
    assert rulings(judged(tmp_path, [*pictures(0, 4.6), *moved])) == true_rulings(1, 2)


@pytest.mark.parametrize("degrees", [50, 180])
def test_rounds_are_for_review_while_the_picture_is_turned(tmp_path, degrees):
    view = cv2.getRotationMatrix2D((680, 360), degrees, 0.8)
    turned = [cv2.warpAffine(one, view, (1280, 720), borderMode=cv2.BORDER_REPLICATE) for one in pictures(4.6, 17)]
    judgement = judged(tmp_path, [*pictures(0, 4.6), *turned, *pictures(17, 23)])
    assert rulings(judgement)[::3] == true_rulings(1, 4)
    assert ["has turned" in " ".join(played.doubts) for played in judgement.game.rounds] == [False, True, True, False]


@pytest.mark.parametrize(
    ("order", "unit", "cause"), [(-1, 1, "red, green, blue"), (1, 1000, "milliseconds"), (1, 1, None)]
)
def test_a_program_that_feeds_rgb_or_milliseconds_is_warned(caplog, order, unit, cause):
    with caplog.at_level(logging.WARNING, "referee"), Referee(PLAYERS) as table:
        for index, picture in enumerate(pictures(0, 1 if unit > 1 else 4)):
            table.feed(np.ascontiguousarray(picture[..., ::order]), unit * index / 15)
    assert [cause in warning for warning in table.record.warnings] == [True] * bool(cause)
    assert caplog.messages == list(table.record.warnings)
