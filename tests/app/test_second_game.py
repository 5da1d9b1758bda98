import random
from dataclasses import replace

import pytest

from referee.app.judging.second_game import second_game_at, second_game_warning
from referee.rules import Figure, Flip, Grab, Settings, play
from tests.app.games import DECK, rounds

SHUFFLING_S = 40


def game(events, **rules):
    return play(Settings(("Ana", "Ben"), **rules), events)


@pytest.mark.parametrize(("first", "second"), [(60, 60), (58, 5), (30, 30), (20, 40)])
@pytest.mark.parametrize("seed", range(3))
def test_a_second_game_is_found_in_the_pause_for_shuffling(first, second, seed):
    rng, begins = random.Random(seed), 6 * first + SHUFFLING_S
    both = game(rounds(rng.sample(DECK, first)) + rounds(rng.sample(DECK, second), begins))
    assert 6 * first < second_game_at(both) < begins


def unseen(events, which):
    flips = [event for event in events if isinstance(event, Flip)]
    return [replace(event, card=None) if event in flips and which(event) else event for event in events]


@pytest.mark.parametrize(("first", "second"), [(55, 55), (55, 5), (35, 30)])
def test_a_second_game_is_found_though_the_camera_takes_no_known_card_for_a_flip(first, second):
    begins, cards = 6 * first + SHUFFLING_S, random.Random(0).sample(DECK, second)
    later = unseen(rounds(cards, begins), lambda flip: flip.card in DECK[:first])
    assert 6 * first < second_game_at(game(rounds(DECK[:first]) + later)) < begins


@pytest.mark.parametrize("every", [2, 3, 8])
def test_cards_that_go_unseen_throughout_are_no_second_game(every):
    assert second_game_at(game(unseen(rounds(DECK), lambda flip: DECK.index(flip.card) % every == 1))) is None


def test_rounds_after_the_last_card_are_a_second_game_whatever_their_cards():
    both = game(rounds(DECK[:10]) + rounds(DECK[10:15], 100), deck_size=10)
    assert second_game_warning(both)[0].startswith("A second game seems to begin at 1:37. ")


def test_misread_cards_a_miscount_and_cards_from_under_the_pile_are_no_second_game():
    assert second_game_at(game(rounds([*DECK[:30], DECK[3], *DECK[30:], DECK[7]]))) is None
    assert (
        second_game_at(game([*rounds(DECK[:9]), *(Flip(100 + at, card) for at, card in enumerate(DECK[:5]))])) is None
    )
    wrong = [Grab(6 * at + 2, "Ana", next(f for f in Figure if f != DECK[at].answer)) for at in range(4, 8)]
    assert second_game_at(game([*rounds([*DECK[:10], *DECK[:4]]), *wrong], deck_size=10)) is None
