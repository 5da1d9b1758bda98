from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.rules import Doubt, Flip, Grab, Release, Removal, Settings, Shout, play
from tests.rules.table import ANA, BEN, BOOK, BOTTLE, CHAIR, CY, DIRECT, EXCLUSION, PLAYERS, one_round, players

WIN = Grab(2, BEN, BOTTLE)
HIDDEN = "An arm hid it."
BOOK_IN_TIME = "whether Cy took the book while the round was open"

CASES = {
    "doubtful winner": ([replace(WIN, doubt=HIDDEN)], HIDDEN),
    "doubtful fault": ([WIN, Grab(2.2, CY, BOOK, doubt=HIDDEN)], HIDDEN),
    "doubtful tidying": ([WIN, Grab(3, CY, BOOK, doubt=HIDDEN)], None),
    "doubtful before the flip": ([WIN, Grab(0.5, CY, BOOK, doubt=HIDDEN)], None),
    "doubtful talk": ([WIN, Shout(2, CY, BOOK, doubt=HIDDEN)], None),
    "just before the close": ([WIN, Grab(2.45, CY, BOOK, uncertainty=0.1)], BOOK_IN_TIME),
    "just after the close": ([WIN, Grab(2.55, CY, BOOK, uncertainty=0.1)], BOOK_IN_TIME),
    "the close itself is unsure": ([replace(WIN, uncertainty=0.1), Grab(2.55, CY, BOOK)], BOOK_IN_TIME),
    "margins add up": ([replace(WIN, uncertainty=0.1), Grab(2.65, CY, BOOK, uncertainty=0.1)], BOOK_IN_TIME),
    "clear of the close": ([replace(WIN, uncertainty=0.1), Grab(2.75, CY, BOOK, uncertainty=0.1)], None),
    "at fault anyway": ([Grab(1.5, CY, CHAIR), WIN, Grab(2.5, CY, BOOK, uncertainty=0.1)], None),
    "just before the flip": ([WIN, Grab(0.95, CY, BOOK, uncertainty=0.1)], BOOK_IN_TIME),
    "just after the flip": ([WIN, Grab(1.05, CY, BOOK, uncertainty=0.1)], BOOK_IN_TIME),
    "at the removal": ([Removal(3), Grab(3.05, CY, BOOK, uncertainty=0.1)], BOOK_IN_TIME),
    "at the next flip": ([Flip(3, DIRECT), Grab(3.05, CY, BOOK, uncertainty=0.1)], BOOK_IN_TIME),
    "photo finish": ([WIN, Grab(2.02, CY, BOTTLE, uncertainty=0.03)], "whether Ben or Cy was first"),
    "dead heat": ([WIN, Grab(2, CY, BOTTLE)], "whether Ben or Cy was first"),
    "clear finish": ([WIN, Grab(2.04, CY, BOTTLE, uncertainty=0.03)], None),
    "right and wrong together": ([WIN, Grab(2, CY, BOOK, uncertainty=0.1)], None),
    "perhaps two at once": ([Grab(1.5, BEN, BOOK, until=1.95), replace(WIN, uncertainty=0.1)], "in which order"),
    "blind while open": ([WIN, Doubt(2.4, HIDDEN)], HIDDEN),
    "blind across the flip": ([WIN, Doubt(0, HIDDEN, until=1.2)], HIDDEN),
    "blind before": ([WIN, Doubt(0, HIDDEN, until=0.9)], None),
    "blind after": ([WIN, Doubt(2.6, HIDDEN, until=9)], None),
    "blind and never closed": ([Doubt(99, HIDDEN)], HIDDEN),
    "the answer is still in a hand": ([Grab(0.5, ANA, BOTTLE), Release(1.5, ANA, BOTTLE), WIN], "not on the table"),
    "the answer was put back": ([Grab(0.5, ANA, BOTTLE, until=0.9), WIN], None),
}


@pytest.mark.parametrize(("events", "doubt"), CASES.values(), ids=CASES)
def test_doubt_counts_only_where_it_could_change_the_ruling(events, doubt):
    played = one_round(events)
    assert played.status == ("review" if doubt else "decided")
    assert [doubt in sentence for sentence in played.doubts] == ([True] if doubt else [])


@pytest.mark.parametrize(
    ("flip", "doubts"),
    [
        (Flip(1, None), ("The card could not be read.",)),
        (Flip(1, None, doubt=HIDDEN), (HIDDEN,)),
        (Flip(1, EXCLUSION, doubt=HIDDEN), (HIDDEN,)),
        (Flip(1, EXCLUSION, frozenset({BOTTLE})), ("The bottle was not on the table when the card was flipped.",)),
        (Flip(1, EXCLUSION, frozenset({BOOK})), ()),
    ],
)
def test_a_doubtful_flip_counts_provisionally(flip, doubts):
    game = play(Settings(PLAYERS), [flip, WIN])
    assert game.rounds[0].doubts == doubts
    assert game.scores[BEN] == 1


def test_an_unreadable_card_accuses_nobody():
    played = one_round([WIN, Grab(2.1, CY, BOOK)], None)
    assert (played.answer, played.winner, played.faults) == (None, BEN, ())


attempts = st.builds(
    lambda kind, at, player, figure, margin: kind(at / 10 + 0.01, player, figure, uncertainty=margin),
    st.sampled_from([Grab, Grab, Shout]),
    st.integers(8, 20),
    players,
    st.sampled_from([BOTTLE, BOOK]),
    st.sampled_from([0.03, 0.13, 0.33]),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(attempts, max_size=4), st.sampled_from(["1", "2"]))
def test_a_decided_round_is_the_same_at_every_extreme_of_its_times(tries, variant):
    played = one_round(tries, variant=variant)
    extremes = [[replace(a, at=a.at + sign * a.uncertainty, uncertainty=0) for sign in (-1, 1)] for a in tries]
    others = [one_round(timing, variant=variant) for timing in product(*extremes)]
    assert played.status == "review" or {(r.winner, r.faults) for r in others} == {(played.winner, played.faults)}
