"""Games with no samples, spoken by espeak-ng in voices that nothing was fitted on."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from referee.media import Block
from referee.pipeline.detection import missed_event_doubts
from referee.record import Record
from referee.rules import Cause, Doubt, Figure, Flip, Grab, Reason, Settings, Shout, View, play
from referee.voice import GivenRuling, Listener
from referee.voice.calling import call, second_thought
from referee.voice.hearing import Hearing
from referee.voice.interpreting import Interpreter
from referee.voice.names import NAMES, everyday
from referee.voice.round_context import RoundContext
from referee.voice.talk import Talk
from referee.voice.weighing import Said, Utterance
from tests.rules.table import card
from tests.voice.speech import RATE, room, say, spoken, voice

GHOST, BOTTLE, MOUSE, BOOK, CHAIR = Figure
SETTINGS, SEATS = Settings(("Ana", "Ben"), "2"), {"Ana": 9, "Ben": 3}
VARIANTS = {"Ana": "f2", "Ben": "m3"}
DIRECT = {
    GHOST: card("white ghost, red mouse"),
    BOTTLE: card("green bottle, red mouse"),
    MOUSE: card("grey mouse, blue chair"),
    BOOK: card("blue book, red mouse"),
    CHAIR: card("red chair, blue mouse"),
}
TO_GRAB_THE_BOTTLE = card("blue ghost, red mouse")
EVERY_S = 4


@cache
def bursts(*said, lags=()):
    """Each is a text and a variant, one to a round. `lags` are the samples by which the right channel trails."""
    parts = [(EVERY_S * index + 1.5, spoken(*words)) for index, words in enumerate(said)]
    sound = room(EVERY_S * len(said), *parts)
    if lags:
        trailing = [(at + lag / RATE, part) for (at, part), lag in zip(parts, lags, strict=True)]
        sound = np.stack([sound, room(EVERY_S * len(said), *trailing)], axis=1)
    return Hearing({}).feed(Block(0, sound, RATE))


def flips(*cards):
    return [Flip(EVERY_S * index + 0.2, shown, evidence={"corners": [[0, 0]]}) for index, shown in enumerate(cards)]


def fetches(*players):
    hands = ({"hands": [[player, 0, 0]] * bool(player), "px_per_mm": 1} for player in players)
    return [View(EVERY_S * index + 3.2, hand) for index, hand in enumerate(hands)]


def shouts(heard, seen, language="en", voices=None, learnt=None):
    interpreter = Interpreter(SETTINGS, voices or {}, everyday(language), learnt)
    interpreter.notice(seen)
    return interpreter.recall(heard, SEATS)


def rulings(heard, seen, language="en", voices=None, learnt=None):
    events = [*seen, *shouts(heard, seen, language, voices, learnt)]
    rounds = play(SETTINGS, [*events, *missed_event_doubts(Record(SETTINGS, events))]).rounds
    return ["review" if played.doubts else (played.winner, *played.faults) for played in rounds]


@pytest.mark.parametrize(
    ("language", "words"),
    [
        *NAMES.items(),
        ("en", ("phantom", "the bottle", "rat", "book book", "armchair")),
        ("fr", ("le fantôme", "flacon", "la souris", "bouquin", "chaise")),
        ("de", ("Gespenst", "die Flasche", "Ratte", "das Buch", "Stuhl")),
    ],
)
def test_the_names_and_their_synonyms_are_known_without_a_card(language, words):
    heard = bursts(*((word, f"{language}+{variant}") for word, variant in zip(words, ["m3", "f2"] * 3, strict=False)))
    events = shouts(heard, [], language)
    assert [event.figure for event in events] == list(Figure)
    assert [event.at for event in events] == pytest.approx(1.5 + EVERY_S * np.arange(5), abs=0.12)


def game(*players, words=NAMES["en"], language="en"):
    return bursts(*((word, f"{language}+{VARIANTS[player]}") for word, player in zip(words, players, strict=True)))


def test_who_fetches_the_cards_names_the_voices_and_so_a_fault():
    heard = game("Ana", "Ben", "Ben", "Ana", "Ana")
    seen = [*flips(*[*DIRECT.values()][:4], TO_GRAB_THE_BOTTLE), Grab(18, "Ben", BOTTLE)]
    assert rulings(heard, seen) == ["review"] * 5
    assert [event.voice for event in shouts(heard, seen)].count(shouts(heard, seen)[0].voice) == 3
    told = rulings(heard, seen + fetches("Ana", "Ben", None, "Ana", None))
    assert told == [("Ana",), ("Ben",), ("Ben",), ("Ana",), ("Ben", "Ana")]


def test_a_card_that_goes_to_the_wrong_player_never_overrules_a_voice():
    heard, seen = game("Ana", "Ben", "Ben", "Ana", "Ana"), flips(*DIRECT.values())
    assert rulings(heard, seen + fetches("Ana", "Ben", "Ben", "Ana", "Ben"))[4] in (("Ana",), "review")


def test_a_dealer_who_fetches_every_card_is_not_given_them():
    grabs = [Grab(EVERY_S * index + 1.5, "Ben", BOTTLE) for index in range(5, 9)]
    seen = [*flips(*DIRECT.values(), *[TO_GRAB_THE_BOTTLE] * 4), *grabs, *fetches(*["Ana"] * 9)]
    assert rulings(game(*["Ben"] * 5), seen)[:5] == ["review"] * 5


def test_a_table_teaches_its_own_words():
    words = ("botella", "ratón", "silla", "botella", "botella")
    heard = game("Ana", "Ben", "Ana", "Ben", "Ana", words=words, language="es")
    cards = [DIRECT[figure] for figure in (BOTTLE, MOUSE, CHAIR, BOTTLE)]
    seen = [*flips(*cards, TO_GRAB_THE_BOTTLE), Grab(18, "Ben", BOTTLE), *fetches("Ana", "Ben", "Ana", "Ben", "Ben")]
    first, second, *later = rulings(heard, seen)
    assert (first, later) == (("Ana",), [("Ana",), ("Ben",), ("Ben", "Ana")])
    assert second in (("Ben",), "review")  # Its second syllable could be another voice.


def test_remarks_are_no_faults():
    heard = bursts(*((text, "en+m3") for text in ("Whose turn is it", "Wait", "That was close", "Again", "Oh come on")))
    grabs = [Grab(EVERY_S * index + 3, "Ana", BOTTLE) for index in range(5)]
    assert rulings(heard, [*flips(*[TO_GRAB_THE_BOTTLE] * 5), *grabs]) == [("Ana",)] * 5


def test_later_talk_counts_against_a_sound_unless_it_is_far_off_or_much_quieter():
    first, *later = bursts(*((text, "en+m3") for text in ("Again", "Whose turn is it", "That was close", "Oh come on")))
    talk = Talk()
    for heard in first, *later:
        talk.note(heard, -5)
    assert talk.against(first) > talk.against(replace(first, time=100)) == 0
    assert talk.against(replace(first, power=first.power * 10)) == 0


def test_the_first_voice_of_a_chorus_is_known_by_the_other_shouts():
    said = (1.5, spoken("bottle", "en+f2")), (1.75, spoken("bottle", "en+m3"))
    heard = [*game("Ana", "Ben", "Ben", "Ana", "Ana"), *Hearing({}).feed(Block(20, room(4, *said), RATE))]
    seen = [*flips(*DIRECT.values(), DIRECT[BOTTLE]), *fetches("Ana", "Ben", "Ben", "Ana", "Ana", None)]
    assert rulings(heard, seen)[5] == ("Ana",)


@pytest.mark.parametrize(("wrong", "cause"), [((), Cause.WHICH_WORD), ((GHOST,), Cause.WHICH_WORD), (Figure, None)])
def test_which_name_was_said_is_asked_only_if_one_would_be_right(wrong, cause):
    accounts = [(), *((Said("Ana", figure, 8, 30),) for figure in (GHOST, MOUSE))]
    utterance = Utterance(game("Ana", "Ben", "Ben", "Ana", "Ana")[0], accounts, np.zeros(3))
    (event,) = call(utterance, np.array([0, 0.4, 0.6]), lambda: 0, wrong)
    assert (event.figure, event.doubt and event.doubt.cause) == (MOUSE, cause)


def test_two_channels_tell_twins_apart():
    heard = bursts(*((word, "en+m3") for word in NAMES["en"]), lags=(5, -5, -5, 5, -5))
    seen = [*flips(*DIRECT.values()), *fetches("Ana", "Ben", None, None, None)]
    assert rulings(heard, seen) == [("Ana",), ("Ben",), ("Ben",), ("Ana",), ("Ben",)]


def test_samples_in_other_words_do_not_hide_the_names():
    voices = {player: voice(player) for player in SEATS}
    events = shouts(game(*["Ben"] * 5), flips(*DIRECT.values()), voices=voices)
    assert [event.figure for event in events if isinstance(event, Shout)] == list(Figure)


@pytest.mark.parametrize(
    ("later", "asked"), [((0.02, 0.98, 0), None), ((0.5, 0.48, 0.02), None), ((0, 0.6, 0.4), "Ben")]
)
def test_a_call_becomes_a_question_if_hindsight_favours_another_player_too(later, asked):
    accounts = [(), *((Said(player, MOUSE, 8, 30),) for player in ("Ana", "Ben"))]
    utterance = Utterance(game("Ana", "Ben", "Ben", "Ana", "Ana")[0], accounts, np.zeros(3))
    doubt = second_thought(Shout(1.5, "Ana", MOUSE), utterance, np.array(later))
    assert doubt == (asked and Doubt(1.5, Reason(Cause.WHO_SHOUTED_FIRST, figure=MOUSE, players=["Ana", asked])))


@pytest.mark.parametrize(("corrected", "doubts"), [("Ben", []), ("Ana", [Cause.WHO_SHOUTED_FIRST])])
def test_a_live_call_is_asked_about_once_if_its_voice_proves_to_be_another_players(corrected, doubts):
    listening, events = Listener({}, SETTINGS), []
    for index, flip in enumerate(flips(*[DIRECT[MOUSE]] * 4)):
        for news in [[flip], *[[]] * 40]:
            listening.notice(news, {0.2: GivenRuling("Ben" if index < 2 else corrected)})
        said = [(1.5, spoken("mouse", "en+m3"))] * (index < 2)
        events += listening.feed(Block(EVERY_S * index, room(EVERY_S, *said), RATE))
    assert (events[1].player, events[1].doubt) == ("Ben", None)
    assert [event.reason.cause for event in events[2:]] == doubts


def test_no_name_is_known_to_be_wrong_while_the_card_is_in_doubt():
    sure = Flip(0.2, DIRECT[CHAIR])
    doubted = replace(sure, doubt=Reason(Cause.CARD_HARD_TO_READ))
    wrong = [RoundContext(flip, EVERY_S, True).wrong_names(SETTINGS) for flip in (sure, doubted)]
    assert wrong == [{GHOST, BOTTLE, MOUSE, BOOK}, set()]


@pytest.mark.parametrize(("after_flip", "ruling"), [(0.4, "review"), (2.2, ("Ana",))], ids=["in", "between"])
def test_much_talk_is_too_noisy_in_rounds_and_harmless_between_them(after_flip, ruling):
    seen = flips(*[TO_GRAB_THE_BOTTLE] * 5)
    talk = ((flip.at + after_flip, say("Ben", "u-ie-a-oi-ue-ia-o", 1.5)) for flip in seen)
    heard = Hearing({}).feed(Block(0, room(5 * EVERY_S + 1, *talk), RATE))
    seen += [Grab(flip.at + 1.3, "Ana", BOTTLE) for flip in seen]
    assert rulings(heard, seen) == [ruling] * 5
    assert {event.reason.cause for event in shouts(heard, seen)} == ({Cause.TOO_NOISY} if ruling == "review" else set())
