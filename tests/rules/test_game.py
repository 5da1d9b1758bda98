import itertools
import json
import math
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.errors import InputError
from referee.rules import Card, Correction, Figure, Flip, Grab, Item, Settings, Shout, play
from referee.rules.game import choose_round
from tests.rules import table
from tests.rules.table import ANA, BEN, BOOK, BOTTLE, CY, EXCLUSION, PLAYERS


def won_by(*winners):
    """One round for each winner. None is a round that nobody answers."""
    flips = [Flip(10 * index, EXCLUSION) for index in range(len(winners))]
    return flips + [Grab(10 * index + 1, winner, BOTTLE) for index, winner in enumerate(winners) if winner]


def test_the_game_ends_with_the_pile_and_equal_scores_share_the_win():
    game = play(Settings(PLAYERS, deck_size=2), won_by(BEN, None, CY))
    assert [r.flipper for r in game.rounds] == [ANA, BEN, BEN]
    assert (game.over, game.pile, game.leaders, game.flipper) == (True, 0, (BEN, CY), CY)


def test_part_of_a_game_gives_the_standings():
    game = play(Settings(PLAYERS, starting_scores={"cy": 5}), won_by(BEN))
    assert (game.over, game.pile, game.leaders, game.scores) == (False, 54, (CY,), {ANA: 0, BEN: 1, CY: 5})


def test_a_flip_from_an_empty_pile_opens_another_deck_for_review():
    game = play(Settings(PLAYERS, deck_size=3), won_by(*[BEN] * 5))
    assert [r.status for r in game.rounds] == ["decided", "decided", "decided", "review", "decided"]
    assert (game.decks, game.pile, game.scores[BEN]) == (2, 1, 5)


def test_a_clip_may_show_one_player_or_none():
    empty = play(Settings(()), won_by(None))
    assert (len(empty.rounds), empty.flipper, empty.leaders) == (1, None, ())
    assert play(Settings((BEN,)), won_by(BEN)).scores == {BEN: 1}


def test_a_stranger_cannot_play():
    with pytest.raises(InputError, match="'Zed' is not a player"):
        play(Settings(PLAYERS), won_by("Zed"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": tuple("abcdefghi")}, "at most 8"),
        ({"players": ("Chloé", "CHLOE\u0301")}, "different name"),
        ({"players": ("Ana", " ")}, "printable"),
        ({"players": ("Ana", "B\x1bn")}, "printable"),
        ({"close_after": -1}, "0 or more seconds"),
        ({"close_after": math.nan}, "0 or more seconds"),
        ({"deck_size": 0}, "1 or more"),
        ({"starting_scores": {ANA: 60}}, "do not fit"),
        ({"starting_scores": {ANA: -1}}, "do not fit"),
        ({"starting_scores": {"Zed": 1}}, "not a player"),
        ({"exempt": {"Zed"}}, "not a player"),
    ],
)
def test_impossible_settings_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Settings(**{"players": PLAYERS} | options)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(table.settings, table.games())
def test_no_card_is_created_or_lost(options, events):
    game = play(options, events)
    hands = {player: options.starting_scores.get(player, 0) for player in PLAYERS}
    pile = options.deck_size - sum(hands.values())
    for played in game.rounds:
        pile = (pile or options.deck_size) - 1
        payers = [payment.payer for payment in played.payments]
        assert payers == [p for p in played.faults if hands[p] and p not in options.exempt]
        for payer, payee in [(None, played.winner), *played.payments]:
            if payer:
                hands[payer] -= 1
            if payee:
                hands[payee] += 1
            else:
                pile += 1
        assert hands == played.scores
        assert min(hands.values()) >= 0
    assert (game.pile, game.scores) == (pile, hands)
    assert len(game.rounds) + len(game.voided) >= sum(isinstance(event, Flip) for event in events)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(table.settings, table.games(), st.data())
def test_the_order_of_arrival_does_not_matter(options, events, data):
    events = list({event.at: event for event in events if not isinstance(event, Correction)}.values())
    assert play(options, data.draw(st.permutations(events))) == play(options, events)


def lines_run_to_play(grab_count, grabs_a_round):
    flips = [Flip(second, EXCLUSION) for second in range(0, grab_count, grabs_a_round)]
    grabs = [Grab(second + 0.5, BEN, BOOK, uncertainty=0.03) for second in range(grab_count)]
    lines, previous = itertools.count(), sys.gettrace()

    def trace(*_):
        next(lines)
        return trace

    sys.settrace(trace)
    try:
        game = play(Settings(PLAYERS), flips + grabs)
    finally:
        sys.settrace(previous)
    assert sum(len(played.attempts) for played in game.rounds) == grab_count
    return next(lines)


@pytest.mark.parametrize("grabs_a_round", [4, 400])
def test_work_grows_with_the_events_not_with_their_square(grabs_a_round):
    assert lines_run_to_play(400, grabs_a_round) < 4.5 * lines_run_to_play(100, grabs_a_round)


def test_the_rules_agree_with_the_truth_of_the_shared_footage(shared):
    paths = sorted((shared / "footage").glob("*.json"))
    assert paths
    for path in paths:
        truth = json.loads(path.read_text(encoding="utf-8"))
        events = []
        for true in truth["rounds"]:
            events.append(Flip(true["revealed_at"], Card(*(Item(**item) for item in true["card"]))))
            for a in true["attempts"]:
                events.append({"grab": Grab, "shout": Shout}[a["action"]](a["at"], a["player"], Figure(a["figure"])))
        game = play(Settings(tuple(truth["seats"]), str(truth["variant"])), events)
        assert [(r.answer, r.winner, list(r.faults), len(r.attempts), r.status) for r in game.rounds] == [
            (r["answer"], r["winner"], r["faults"], len(r["attempts"]), "decided") for r in truth["rounds"]
        ], path.name
        assert game.scores == truth["scores"], path.name


def answered_rounds(*flip_times):
    events = [event for at in flip_times for event in (Flip(at, EXCLUSION), Grab(at + 1, ANA, BOTTLE))]
    return play(Settings(PLAYERS), events)


@pytest.mark.parametrize(("at", "number"), [(6, 1), (11, 1), (14, 1), (16, 2), (17.4, 2), (17.6, 3), (50, 3)])
def test_the_round_at_a_time(at, number):
    assert choose_round(answered_rounds(10, 16.5, 18.2), time=at).number == number


@pytest.mark.parametrize("at", [4, 51])
def test_a_time_far_from_any_round(at):
    with pytest.raises(InputError, match="No round is played"):
        choose_round(answered_rounds(10), time=at)
