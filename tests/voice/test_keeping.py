"""Which shouts a game leaves for later ones, and what those make of them."""

from dataclasses import replace

from referee.media import Block
from referee.rules import Flip
from referee.voice import NAMES, GivenRuling
from referee.voice.detector import UtteranceDetector
from referee.voice.recogniser import ShoutRecogniser
from tests.voice.speech import RATE, room, shout, spoken, voice
from tests.voice.test_recogniser import (
    BOOK,
    BOTTLE,
    CHAIR,
    DIRECT,
    GHOST,
    MOUSE,
    SEATS,
    SETTINGS,
    TO_GRAB_THE_BOTTLE,
    fetches,
    flips,
    game,
    rulings,
    shouts,
)

SPEAKERS = ("Ana", "Ben", "Ben", "Ana", "Ana")


def learnt(heard, seen, answers=None):
    recogniser = ShoutRecogniser(SETTINGS, {})
    recogniser.observe(seen)
    recogniser.judge_all(heard, answers)
    return recogniser.learnt(answers or {})


def names(voices):
    return {player: list(words) for player, words in voices.items()}


def test_fetches_and_answers_say_whose_shouts_are_kept_and_guesses_do_not():
    heard, seen = game(*SPEAKERS), flips(*DIRECT.values())
    true = {"Ana": [GHOST, BOOK, CHAIR], "Ben": [BOTTLE, MOUSE]}
    assert learnt(heard, seen) == {}
    assert names(learnt(heard, seen + fetches(*SPEAKERS))) == true
    answered = names(learnt(heard, seen, {seen[0].at: GivenRuling("Ana"), seen[1].at: GivenRuling("Ben")}))
    assert all(true[player][0] in answered[player] and set(answered[player]) <= set(true[player]) for player in true)


def test_only_the_answer_of_a_round_that_calls_for_a_shout_is_kept():
    seen = flips(DIRECT[GHOST], TO_GRAB_THE_BOTTLE, DIRECT[MOUSE], DIRECT[CHAIR], None) + fetches(*SPEAKERS)
    assert names(learnt(game(*SPEAKERS), seen)) == {"Ana": [GHOST], "Ben": [MOUSE]}


def test_a_chorus_and_a_later_call_are_not_kept():
    said = (1.5, spoken("book", "en+f2")), (1.65, spoken("book", "en+m3")), (3.5, spoken("book", "en+f2"))
    heard = UtteranceDetector().feed(Block(20, room(5, *said), RATE))
    first = [replace(one, sound=None) for one in game(*SPEAKERS)]
    seen = [*flips(*DIRECT.values(), DIRECT[BOOK]), *fetches(*SPEAKERS, "Ana")]
    assert (len(heard) >= 3, learnt([*first, *heard], seen)) == (True, {})


def test_a_later_game_knows_the_voices_in_other_words():
    kept = learnt(game(*SPEAKERS), flips(*DIRECT.values()) + fetches(*SPEAKERS))
    speakers, seen = ("Ben", "Ana", "Ben", "Ana", "Ben"), flips(*DIRECT.values())
    later = game(*speakers, words=NAMES["fr"], language="fr")
    assert rulings(later, seen, "fr") == ["review"] * 5
    assert rulings(later, seen, "fr", learnt=kept) == [(player,) for player in speakers]


def test_wrong_shouts_cannot_spoil_a_table_that_has_samples():
    voices = {player: voice(player) for player in SEATS}
    heard = UtteranceDetector().feed(Block(0, room(3, (1.5, shout("Ben", BOOK))), RATE))
    seen, swapped = [Flip(0.2, DIRECT[BOOK])], {"Ana": voices["Ben"], "Ben": voices["Ana"]}
    (event,), (plain,) = (shouts(heard, seen, voices=voices, learnt=kept) for kept in (swapped, None))
    assert (event, event.evidence, event.player) == (plain, plain.evidence, "Ben")
