"""Games with no samples, spoken by espeak-ng in voices that nothing was trained on."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from referee.media import Block
from referee.pipeline.detection import missed_event_doubts
from referee.record import Record
from referee.rules import Cause, Figure, Flip, Grab, Settings, Shout, View, play
from referee.voice import GivenRuling, Listener
from referee.voice.detector import UtteranceDetector
from referee.voice.names import NAMES, default_lexicon
from referee.voice.recogniser import ShoutRecogniser
from tests.rules.table import card
from tests.voice.speech import RATE, room, spoken, voice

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
def utterances(*said, lags=()):
    """Each is a text and a variant, one to a round. `lags` are the samples by which the right channel trails."""
    parts = [(EVERY_S * index + 1.5, spoken(*words)) for index, words in enumerate(said)]
    sound = room(EVERY_S * len(said), *parts)
    if lags:
        trailing = [(at + lag / RATE, part) for (at, part), lag in zip(parts, lags, strict=True)]
        sound = np.stack([sound, room(EVERY_S * len(said), *trailing)], axis=1)
    return UtteranceDetector().feed(Block(0, sound, RATE))


def flips(*cards):
    return [Flip(EVERY_S * index + 0.2, shown, evidence={"corners": [[0, 0]]}) for index, shown in enumerate(cards)]


def fetches(*players):
    hands = ({"hands": [[player, 0, 0]] * bool(player), "px_per_mm": 1} for player in players)
    return [View(EVERY_S * index + 3.2, hand) for index, hand in enumerate(hands)]


def shouts(heard, seen, language="en", voices=None, learnt=None):
    recogniser = ShoutRecogniser(SETTINGS, voices or {}, default_lexicon(language), learnt)
    recogniser.observe(seen)
    return recogniser.judge_all(heard)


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
    heard = utterances(
        *((word, f"{language}+{variant}") for word, variant in zip(words, ["m3", "f2"] * 3, strict=False))
    )
    events = shouts([one for one in heard if one.is_likely], [], language)
    assert [event.figure for event in events] == list(Figure)
    assert [event.at for event in events] == pytest.approx(1.5 + EVERY_S * np.arange(5), abs=0.12)


def game(*players, words=NAMES["en"], language="en"):
    return utterances(*((word, f"{language}+{VARIANTS[player]}") for word, player in zip(words, players, strict=True)))


def test_who_fetches_the_cards_names_the_voices_and_so_a_fault():
    heard = game("Ana", "Ben", "Ben", "Ana", "Ana", words=("ghost", "bottle", "bottle", "book", "ghost"))
    seen = [
        *flips(*(DIRECT[figure] for figure in (GHOST, BOTTLE, BOTTLE, BOOK)), TO_GRAB_THE_BOTTLE),
        Grab(18, "Ben", BOTTLE),
    ]
    assert rulings(heard, seen) == ["review"] * 5
    seen += fetches("Ana", "Ben", None, "Ana", None)
    assert rulings(heard, seen)[:4] == [("Ana",), ("Ben",), ("Ben",), ("Ana",)]
    *_, fault = shouts(heard, seen)
    assert (fault.player, fault.evidence["chance"] > 0.9) == ("Ana", True)


def test_shouts_of_one_word_in_one_voice_share_a_number():
    heard = game("Ana", "Ben", "Ana", "Ben", words=["bottle"] * 4)
    first, second, third, fourth = (event.voice for event in shouts(heard, flips(*[DIRECT[BOTTLE]] * 4)))
    assert first == third != second == fourth


def test_a_shout_is_judged_again_if_its_flip_is_reported_late():
    recogniser = ShoutRecogniser(SETTINGS, {})
    recogniser.observe([Flip(0.1, TO_GRAB_THE_BOTTLE), Grab(0.2, "Ana", BOTTLE)])
    (shout,) = recogniser.judge_new(game("Ben", words=["mouse"]))
    assert (shout.figure, recogniser.judge_new([])) == (MOUSE, [])
    recogniser.observe([Flip(1.0, DIRECT[MOUSE])])
    assert [(event.at, event.reason.cause) for event in recogniser.judge_new([])] == [(shout.at, Cause.WHOSE_VOICE)]


def test_a_corrected_card_decides_which_name_is_kept():
    (misread,), recogniser = flips(DIRECT[MOUSE]), ShoutRecogniser(SETTINGS, {})
    corrected = {misread.at: GivenRuling("Ben", flip=replace(misread, card=DIRECT[GHOST]))}
    recogniser.observe([misread])
    recogniser.judge_all(game("Ben", words=["ghost"]), corrected)
    assert list(recogniser.learnt(corrected)["Ben"]) == [GHOST]


def test_typed_evidence_is_ignored():
    seen = [*flips(DIRECT[GHOST]), View(3.2, {"hands": "Ana"}), View(0.2, {})]
    assert [event.figure for event in shouts(game("Ana", words=["ghost"]), seen)] == [GHOST]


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
    heard = utterances(
        *((text, "en+m3") for text in ("Whose turn is it", "Wait", "That was close", "Again", "Oh come on"))
    )
    grabs = [Grab(EVERY_S * index + 3, "Ana", BOTTLE) for index in range(5)]
    told = rulings(heard, [*flips(*[TO_GRAB_THE_BOTTLE] * 5), *grabs])
    assert (set(told) - {"review"}, told.count("review") <= 2) == ({("Ana",)}, True)  # Two sound like "ghost".


def test_the_first_voice_of_a_chorus_is_known_by_the_other_shouts():
    said = (1.5, spoken("bottle", "en+f2")), (1.75, spoken("bottle", "en+m3"))
    heard = [*game("Ana", "Ben", "Ben", "Ana", "Ana"), *UtteranceDetector().feed(Block(20, room(4, *said), RATE))]
    seen = [*flips(*DIRECT.values(), DIRECT[BOTTLE]), *fetches("Ana", "Ben", "Ben", "Ana", "Ana", None)]
    assert rulings(heard, seen)[5] == ("Ana",)


def test_two_channels_tell_twins_apart():
    heard = utterances(*((word, "en+m3") for word in NAMES["en"]), lags=(5, -5, -5, 5, -5))
    seen = [*flips(*DIRECT.values()), *fetches("Ana", "Ben", None, None, None)]
    assert rulings(heard, seen) == [("Ana",), ("Ben",), ("Ben",), ("Ana",), ("Ben",)]


def test_samples_in_other_words_do_not_hide_the_names():
    voices = {player: voice(player) for player in SEATS}
    events = shouts(game(*["Ben"] * 5), flips(*DIRECT.values()), voices=voices)
    assert [event.figure for event in events if isinstance(event, Shout)] == list(Figure)


@pytest.mark.parametrize(("corrected", "doubts"), [("Ben", []), ("Ana", [Cause.WHOSE_VOICE])])
def test_a_live_call_is_asked_about_once_if_its_voice_proves_to_be_another_players(corrected, doubts):
    listening, events = Listener({}, SETTINGS), []
    for index, flip in enumerate(flips(*[DIRECT[MOUSE]] * 4)):
        for news in [[flip], *[[]] * 40]:
            listening.observe(news, {0.2: GivenRuling("Ben" if index < 2 else corrected)})
        said = [(1.5, spoken("mouse", "en+m3"))] * (index < 2)
        events += listening.feed(Block(EVERY_S * index, room(EVERY_S, *said), RATE))
    assert (events[1].player, events[1].doubt) == ("Ben", None)
    assert [event.reason.cause for event in events[2:]] == doubts


@pytest.mark.parametrize(("after_flip", "questions"), [(0.4, 1), (2.2, 0)], ids=["in rounds", "between rounds"])
def test_talk_is_never_a_fault(after_flip, questions):
    seen, texts = flips(*[TO_GRAB_THE_BOTTLE] * 4), ("Whose turn is it", "That was close", "Oh come on", "Again")
    talk = ((flip.at + after_flip, spoken(text, "en+m3")) for flip, text in zip(seen, texts, strict=True))
    heard = UtteranceDetector().feed(Block(0, room(4 * EVERY_S + 1, *talk), RATE))
    told = rulings(heard, [*seen, *(Grab(flip.at + 1.3, "Ana", BOTTLE) for flip in seen)])
    assert (set(told) - {"review"}, told.count("review") <= questions) == ({("Ana",)}, True)
