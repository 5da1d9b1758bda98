import pytest

from referee.rules import Flip, Grab, Release, Removal, Shout
from tests.rules.table import (
    ANA,
    BEN,
    BOOK,
    BOTTLE,
    CHAIR,
    CY,
    DIRECT,
    DIRECT_WITH_BOOK,
    EXCLUSION,
    EXCLUSION_WITH_BOOK,
    one_round,
)

WIN = Grab(2, BEN, BOTTLE)
CALL = Shout(2, BEN, BOTTLE)
SWAP = [Grab(1.5, BEN, BOOK), WIN]

# Each case is the events after Ana's flip at 1 s, then the winner, the faults and who flips next.
VARIANT_1 = {
    "clean": ([WIN], BEN, (), BEN),
    "nobody moves": ([], None, (), ANA),
    "nobody is right": ([Grab(2, CY, BOOK), Grab(9, BEN, CHAIR)], None, (BEN, CY), ANA),
    "the first grip has it": ([Grab(2.1, CY, BOTTLE), WIN], BEN, (), BEN),
    "wrong before": ([Grab(1.5, CY, BOOK), WIN], BEN, (CY,), BEN),
    "wrong at the close": ([Grab(1.64, BEN, BOTTLE), Grab(2.14, CY, BOOK)], BEN, (CY,), BEN),
    "tidying up": ([WIN, Grab(2.51, CY, BOOK)], BEN, (), BEN),
    "before the flip": ([Grab(0.9, CY, BOTTLE), Grab(0.9, ANA, BOOK), WIN], BEN, (), BEN),
    "talk": ([Shout(1.5, CY, BOTTLE), Shout(1.6, BEN, BOOK), WIN], BEN, (), BEN),
    "swap": (SWAP, BEN, (BEN,), BEN),
    "swap with until": ([Grab(1.5, BEN, BOOK, until=2), WIN], BEN, (BEN,), BEN),
    "swap with a release": ([*SWAP, Release(1.9, BEN, BOOK)], BEN, (BEN,), BEN),
    "two at once": ([Grab(1.5, BEN, BOOK, until=3), WIN], None, (BEN,), BEN),
    "two at once by a release": ([*SWAP, Release(3, BEN, BOOK)], None, (BEN,), BEN),
    "two at once, right first": ([Grab(2, BEN, BOTTLE, until=4), Grab(2.2, BEN, BOOK)], None, (BEN,), BEN),
    "two at once after the close": ([Grab(2, BEN, BOTTLE, until=4), Grab(3, BEN, BOOK)], BEN, (), BEN),
    "another's release": ([*SWAP, Release(3, CY, BOOK)], BEN, (BEN,), BEN),
    "a release ends the latest grab": ([*SWAP, Grab(4, BEN, BOOK), Release(5, BEN, BOOK)], BEN, (BEN,), BEN),
    "a second release": ([*SWAP, Release(1.9, BEN, BOOK), Release(5, BEN, BOOK)], BEN, (BEN,), BEN),
    "after the card is gone": ([Removal(1.5), WIN, Grab(2, CY, BOOK)], None, (), ANA),
    "the winner takes the card at once": ([WIN, Removal(2.1), Grab(2.4, CY, BOOK)], BEN, (CY,), BEN),
    "the old card goes at the flip": ([Removal(1), WIN], BEN, (), BEN),
    "the next flip closes it": ([WIN, Flip(2.2, DIRECT), Grab(2.4, CY, BOOK)], BEN, (), BEN),
}
ONE_TRY = {
    "no second try": (SWAP, None, (BEN,), ANA),
    "the round stays open": ([*SWAP, Grab(5, CY, BOTTLE)], CY, (BEN,), CY),
    "right, then wrong": ([WIN, Grab(2.2, BEN, BOOK)], None, (BEN,), BEN),
}
TO_SHOUT = {
    "clean": ([CALL], BEN, (), BEN),
    "chorus": ([CALL, Shout(2.2, CY, BOTTLE)], BEN, (), BEN),
    "said twice": ([CALL, Shout(2.4, BEN, BOTTLE)], BEN, (), BEN),
    "wrong name": ([Shout(1.5, CY, BOOK), CALL], BEN, (CY,), BEN),
    "grabbed": ([Grab(1.5, CY, BOTTLE), CALL], BEN, (CY,), BEN),
    "second try": ([Shout(1.5, BEN, BOOK), CALL], None, (BEN,), ANA),
    "shout and grab": ([CALL, Grab(2.1, BEN, BOTTLE), Shout(2.2, CY, BOTTLE)], None, (BEN,), BEN),
    "grab and shout": ([Grab(1.9, BEN, BOTTLE), CALL, Shout(3, CY, BOTTLE)], None, (BEN,), BEN),
    "grab, then shout": ([Grab(1.6, BEN, BOTTLE), CALL, Shout(3, CY, BOTTLE)], CY, (BEN,), CY),
}
TO_GRAB = {
    "clean": ([WIN], BEN, (), BEN),
    "shouted": ([Shout(1.5, CY, BOTTLE), WIN], BEN, (CY,), BEN),
    "shouted late": ([WIN, Shout(2.2, CY, BOTTLE)], BEN, (CY,), BEN),
    "swap": (SWAP, None, (BEN,), ANA),
    "grab and shout": ([WIN, Shout(2.1, BEN, BOTTLE)], None, (BEN,), BEN),
}
TABLES = {
    "1": (VARIANT_1, EXCLUSION, {}),
    "1, direct": (VARIANT_1, DIRECT, {}),
    "1, one try": (ONE_TRY, EXCLUSION, {"one_try": True}),
    "2, direct": (TO_SHOUT, DIRECT, {"variant": "2"}),
    "2, exclusion": (TO_GRAB, EXCLUSION_WITH_BOOK, {"variant": "2"}),
    "book, exclusion": (TO_SHOUT, EXCLUSION_WITH_BOOK, {"variant": "book"}),
    "book, direct": (TO_SHOUT, DIRECT_WITH_BOOK, {"variant": "book"}),
    "book, none shown": (TO_GRAB, DIRECT, {"variant": "book"}),
}


@pytest.mark.parametrize(("table", "case"), [(name, case) for name, (cases, *_) in TABLES.items() for case in cases])
def test_rulings(table, case):
    cases, shown, options = TABLES[table]
    events, *expected = cases[case]
    played = one_round(events, shown, **options)
    assert [played.winner, played.faults, played.next_flipper] == expected
    assert played.status == "decided"


@pytest.mark.parametrize(
    ("events", "options", "closed_at"),
    [
        ([WIN], {}, 2.5),
        ([WIN], {"close_after": 2}, 4),
        ([Removal(5), Removal(6), Flip(7, DIRECT)], {}, 5),
        ([Flip(7, DIRECT)], {}, 7),
        ([], {}, None),
    ],
)
def test_when_a_round_closes(events, options, closed_at):
    assert one_round(events, **options).closed_at == closed_at


def test_only_attempts_that_count_are_listed_in_time_order():
    wrong = Grab(1.5, CY, BOOK)
    assert one_round([Grab(3, ANA, BOOK), WIN, wrong, Grab(0.5, ANA, BOOK)]).attempts == (wrong, WIN)


@pytest.mark.parametrize(
    ("events", "options", "scores", "reason"),
    [
        ([], {}, [0, 2, 2], "Nobody answered, so the card goes under the pile."),
        (
            [Grab(1.2, CY, BOOK), Grab(1.5, CY, CHAIR), WIN],
            {},
            [0, 4, 1],
            "Ben took the bottle first and wins the card. Cy took the book, and pays a card to Ben.",
        ),
        ([Grab(1.5, ANA, BOOK), WIN], {}, [0, 3, 2], "Ana took the book, but has no card to pay."),
        ([Grab(1.5, CY, BOOK), WIN], {"exempt": {CY}}, [0, 3, 2], "Cy took the book, but is exempt from paying."),
        (SWAP, {}, [0, 2, 2], "wins the card. Ben took the book, and puts a card under the pile."),
        ([Grab(1.5, ANA, BOOK), Grab(2, ANA, BOTTLE)], {}, [1, 2, 2], "but has no card to pay."),
        ([Grab(2, CY, BOOK)], {}, [0, 2, 1], "Nobody was right, so the card goes under the pile."),
        ([Grab(1.5, BEN, BOOK, until=3), WIN], {}, [0, 1, 2], "Ben held two figures at once"),
        ([CALL], {"variant": "2"}, [0, 1, 2], 'Ben shouted "bottle" when the answer had to be grabbed'),
        ([Grab(1.5, CY, BOOK), WIN, CALL], {"variant": "2"}, [0, 1, 1], "first but is also at fault"),
    ],
)
def test_payments_and_reasons(events, options, scores, reason):
    played = one_round(events, starting_scores={BEN: 2, CY: 2}, **options)
    assert list(played.scores.values()) == scores
    assert reason in played.reason
