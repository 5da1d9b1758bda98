import pytest

from referee.media.timing import Cut
from referee.replay.captions import webvtt
from referee.replay.video import highlight_cuts
from referee.rules import AddRound, Flip, Grab, SetFaults, SetWinner, Undo, Void
from tests.replay.games import BOOK, BOTTLE, CARD, commentary_of

GAME = Flip(3, CARD), Grab(4, "Ben", BOTTLE), Flip(9, CARD), Grab(10, "Ben", BOOK), Grab(10.2, "Ana", BOTTLE)


@pytest.mark.parametrize(
    ("time", "headline", "scores"),
    [
        (0, "Waiting for the first card", [0, 0, 0]),
        (3, "Take the bottle", [0, 0, 0]),
        (4.4, "Ben took the bottle ✓", [0, 0, 0]),
        (4.5, "Ben wins the card", [0, 1, 0]),
        (8, "Next card", [0, 1, 0]),
        (10.1, "Ben took the book ✗", [0, 1, 0]),
        (99, "Ana wins the card", [2, 0, 0]),
    ],
)
def test_the_score_moves_when_the_round_closes(time, headline, scores):
    caption = commentary_of(*GAME).at(time)
    assert (caption.headline, list(caption.scores.values())) == (headline, scores)


@pytest.mark.parametrize(
    ("corrections", "headline", "detail"),
    [
        ([SetWinner(3, "Chloé")], "Chloé wins the card", "Corrected: Chloé won. The camera had given it to Ben."),
        ([SetFaults(3, ("Ana",))], "Ben wins the card", "Corrected: the fault is with Ana. Ana is at fault."),
        ([Void(3)], "This round does not count", "Corrected: the round is void. The camera had given it to Ben."),
        ([Void(3), Undo(3)], "Ben wins the card", "Ben took the bottle at +1.00 s."),
        ([AddRound(5, CARD)], "Take the bottle", CARD.reason.capitalize() + "."),
    ],
)
def test_corrections_are_captioned(corrections, headline, detail):
    caption = commentary_of(*GAME, *corrections).at(6)
    assert (caption.headline, caption.detail) == (headline, detail)


def test_a_round_that_only_the_next_flip_closes_still_gets_its_verdict():
    assert commentary_of(Flip(3, CARD), Flip(9, CARD)).at(8).headline == "Nobody wins the card"


def test_a_doubt_is_never_shown_as_a_win():
    caption = commentary_of(Flip(3, CARD), Grab(4, "Ben", BOTTLE, doubt="Ana or Ben may have taken it")).at(5)
    assert caption.headline == "Best guess: Ben wins the card"
    assert caption.detail == "For review: Ana or Ben may have taken it."


def test_subtitles_follow_the_cuts():
    commentary = commentary_of(*GAME)
    cuts = highlight_cuts(commentary.segments[1], heard=False)
    assert [(cut.start, cut.end, cut.slowdown) for cut in cuts] == [
        pytest.approx((8.5, 9.75, 1)),
        pytest.approx((9.75, 10.45, 5)),
        pytest.approx((10.7, 10.725, 100)),
    ]
    cues = webvtt(commentary, cuts).split("\n\n")
    assert [cue.splitlines()[0] for cue in cues if "book ✗" in cue or "wins" in cue] == [
        "00:00:02.500 --> 00:00:03.500",
        "00:00:04.750 --> 00:00:07.250",
    ]


def test_names_stay_text_in_subtitles():
    name = "<b>x</b> --> &"
    commentary = commentary_of(Flip(3600, CARD), Grab(3601, name, BOTTLE, doubt="one\n\ntwo"), players=(name, "Chloé"))
    shown = "&lt;b&gt;x&lt;/b&gt; --&gt; &amp;"
    assert webvtt(commentary, [Cut()]).split("\n\n")[-1].splitlines() == [
        "01:00:01.500 --> 01:00:06.500",
        f"Round 1: Best guess: {shown} wins the card",
        "For review: one two.",
        f"Score: {shown} 1, Chloé 0",
    ]
