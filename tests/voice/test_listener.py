import gc
import math

import numpy as np
import pytest

from referee.media import Block
from referee.media.audio import resampled
from referee.rules import Cause, Doubt, Figure, Flip, Settings, Shout, play
from referee.voice import GivenRuling, Listener
from referee.voice.utterances import Utterance
from tests.rules.table import card
from tests.voice.speech import RATE, WORDS, heard, listener, room, say, shout, spoken

GHOST, BOTTLE, MOUSE, BOOK, CHAIR = Figure


def decided(events):
    return [(event.player, event.figure) for event in events if isinstance(event, Shout) and not event.doubt]


def blocks(sound, size, start=0.0):
    return [Block(start + first / RATE, sound[first : first + size], RATE) for first in range(0, len(sound), size)]


@pytest.mark.parametrize("noise", [0, 0.002, 0.03], ids=["silence", "quiet", "10 dB"])
def test_every_name_of_every_player(noise):
    said = [(player, figure) for figure in Figure for player in ("Ana", "Ben")]
    events = heard(room(17, *((1 + 1.5 * index, shout(*name)) for index, name in enumerate(said)), noise=noise))
    shouts = [event for event in events if isinstance(event, Shout)]
    assert [(event.player, event.figure) for event in shouts] == said
    assert len(decided(shouts)) >= 10 - (noise > 0.01)
    assert [event.at for event in shouts] == pytest.approx(1 + 1.5 * np.arange(10), abs=0.06)


@pytest.mark.parametrize("figure", Figure)
def test_a_low_voice_that_shouts_high_is_not_taken_for_another(figure):
    events = heard(room(3, (1, 2 * say("Ben", WORDS[figure], 0.36, higher=1.45))))
    (event,) = events
    assert event.figure is figure
    assert event.player == "Ben" or event.doubt


def test_a_name_is_heard_over_talk_and_the_talk_is_never_decided():
    texts, listening = (
        ["Whose turn is it", "That was close", "Oh come on"] * 4,
        Listener({}, Settings(("Ana", "Ben"), "2")),
    )
    talk = [(1 + 1.2 * index, spoken(text, "en+m3") / 2) for index, text in enumerate(texts)]
    listening.observe([Flip(9.9, card("green bottle, red mouse"))], {})
    events = listening.feed(Block(0, room(17, *talk, (10.3, 2 * spoken("bottle", "en+f2"))), RATE))
    first = next(event for event in events if isinstance(event, Shout) and event.at > 9.9)
    assert (first.figure, first.at) == (BOTTLE, pytest.approx(10.3, abs=0.06))
    assert decided(event for event in events if event is not first) == []


def test_a_shout_is_heard_right_after_a_slam():
    slam = np.random.default_rng(1).standard_normal(RATE) * np.exp(-np.arange(RATE) / RATE / 0.02) / 2
    assert decided(heard(room(3, (0.85, slam), (1, shout("Ana", GHOST))))) == [("Ana", GHOST)]


@pytest.mark.parametrize("second", [MOUSE, BOOK])
@pytest.mark.parametrize("players", [("Ana", "Ben"), ("Ben", "Ana")])
def test_the_first_of_two_is_named(players, second):
    events = heard(room(3, (1, shout(players[0], MOUSE)), (1.25, shout(players[1], second))))
    shouts = [(event.player, event.figure) for event in events if isinstance(event, Shout)]
    assert shouts == [(players[0], MOUSE), (players[1], second)]


@pytest.mark.parametrize("gap", [0.03, 0.08, 0.12, 0.16])
@pytest.mark.parametrize("players", [("Ana", "Ben"), ("Ben", "Ana")])
def test_a_close_call_goes_to_the_first_or_is_a_question(players, gap):
    listening, flip = listener(), Flip(0.2, card("grey mouse, blue chair"))
    listening.observe([flip], {})
    sound = room(3, (1, shout(players[0], MOUSE)), (1 + gap, shout(players[1], MOUSE)))
    (played,) = play(Settings(players, "2"), [flip, *listening.feed(Block(0, sound, RATE))]).rounds
    assert played.doubts or (played.winner, played.faults) == (players[0], ())
    assert not [event for event in played.attempts[:1] if event.player != players[0] and not event.doubt]


@pytest.mark.parametrize("rate", [8000, 11025, 44100, 48000])
def test_the_sample_rate_changes_nothing(rate):
    blocks = resampled([Block(0, room(3, (1, shout("Ben", BOOK))), RATE)], rate)
    listening = listener()
    (event,) = (event for block in blocks for event in listening.feed(block))
    assert (decided([event]), event.at) == ([("Ben", BOOK)], pytest.approx(1, abs=0.04))


def test_other_sounds_are_not_shouts():
    time = np.arange(RATE) / RATE
    slam = np.random.default_rng(1).standard_normal(RATE) * np.exp(-time / 0.02) / 2
    chord = sum(np.sin(2 * np.pi * hertz * time) for hertz in (262, 330, 392, 524)) * np.exp(-2 * time) / 10
    laugh = np.tile(np.pad(say("Ana", "aa", 0.11, 1.4), 600), 6)
    talk = spoken("Whose turn is it", "en+m3")
    events = heard(room(10, (1, slam), (2.5, chord), (4.5, laugh), (7, talk)))
    assert [event for event in events if isinstance(event, Shout)] == []


@pytest.mark.parametrize("size", [37, 320, 4410])
def test_the_size_of_blocks_changes_nothing(size):
    sound, listening = (
        room(4, (1, shout("Ana", BOOK)), (1.3, shout("Ben", GHOST)), (3.5, shout("Ben", CHAIR))),
        listener(),
    )
    events = [event for block in blocks(sound, size) for event in listening.feed(block)] + listening.finish()
    assert events == heard(sound)
    assert len(events) == 3


def test_a_shout_is_pending_until_it_is_known_soon_after_its_end():
    listening, log = listener(), []
    for block in blocks(room(3, (1, shout("Ben", BOOK))), 320, start=3600):
        log.append((block.end - 3600, listening.feed(block), listening.pending_since - 3600))
    ((known, (event,), _),) = [entry for entry in log if entry[1]]
    assert known < 1.38 + 0.3
    assert all(pending <= event.at - 3600 for time, _, pending in log if 1.06 < time < known)
    assert all(pending == math.inf for time, _, pending in log if not 1 < time < known + 0.2)


def test_memory_and_delay_are_bounded_in_endless_talk(monkeypatch):
    monkeypatch.setattr("referee.voice.recogniser.MAX_UTTERANCES", 5)
    listening, talk, sizes = listener(), room(2, (0, say("Ben", "u-ie-a-oi-ue-ia-o", 2))), []
    for index in range(20):
        listening.speaking(2 * index, 2 * index + 0.1)
        listening.feed(Block(2.0 * index, talk, RATE))
        assert listening.pending_since > 2 * index - 0.1
        sizes.append(sum(isinstance(thing, Utterance) for thing in gc.get_objects()))
    assert sizes[-1] <= sizes[8] + 4


def test_a_gap_is_a_doubt_and_the_clock_holds():
    sound, listening = room(2, (1, shout("Ana", CHAIR))), listener()
    listening.feed(Block(0, room(1), RATE))
    gap, event = listening.feed(Block(5, sound, RATE))
    assert (gap.at, gap.until, event.at) == (1, 5, pytest.approx(6, abs=0.05))


def test_nothing_is_decided_while_the_referee_speaks():
    listening = listener()
    listening.speaking(0.9)
    listening.speaking(0.9, 1.5)
    events = listening.feed(Block(0, room(4, (1, shout("Ana", BOOK)), (3, shout("Ben", BOOK))), RATE))
    assert ([type(event) for event in events], decided(events)) == ([Doubt, Shout], [("Ben", BOOK)])


def test_a_stranger_is_not_taken_for_a_player_who_has_a_sample():
    (event,) = heard(room(3, (1, shout("Chloé", BOOK))), "Ana", "Ben", "Chloé")
    assert event.doubt or (event.player, event.figure) == ("Chloé", BOOK)


def test_the_referees_own_voice_teaches_nothing():
    listening, flip = Listener({}, Settings(("Ana", "Ben"), "2")), Flip(0.2, card("grey mouse, blue chair"))
    listening.observe([flip], {})
    listening.speaking(1.4, 2.2)
    listening.feed(Block(0, room(3, (1.5, spoken("mouse", "en+m3"))), RATE))
    assert listening.learnt({flip.at: GivenRuling("Ben")}) == {}


def test_the_referees_own_talk_does_not_drown_the_next_shout():
    listening, remark = Listener({}, Settings(("Ana", "Ben"), "2")), spoken("That was close", "en+m3")
    listening.observe([Flip(10.2, card("blue book, red mouse"))], {})
    listening.speaking(1, 10)
    sound = room(13, *((at, remark) for at in (1.5, 3.5, 5.5, 7.5)), (11.5, spoken("book", "en+f2")))
    (event,) = listening.feed(Block(0, sound, RATE))
    assert (event.figure, event.doubt.cause) == (Figure.BOOK, Cause.WHOSE_VOICE)


def test_a_remark_does_not_stop_an_answer_from_being_learnt():
    players = ("Ana", "Ben", "Chloé", "Dan")
    listening, answers = Listener({}, Settings(players, "2")), {0.2: GivenRuling("Dan")}
    listening.observe([Flip(0.2, card("grey mouse, blue chair")), Flip(3.2, card("grey mouse, red book"))], {})
    listening.feed(Block(0, room(4, (1.5, spoken("mouse", "en+m3"))), RATE))
    listening.observe([], answers)
    listening.feed(Block(4, room(3, (0.5, spoken("Whose turn is it", "en+m3") / 2)), RATE))
    for _ in range(60):
        listening.observe([], answers)
    *_, event = listening.feed(Block(7, room(3, (0.5, spoken("mouse", "en+m3"))), RATE))
    assert (event.player, event.evidence["chance"] > 0.85) == ("Dan", True)
