import math
import pickle

import numpy as np
import pytest

from referee.media import Block
from referee.rules import Doubt, Figure, Flip, Settings, Shout
from referee.voice import GivenRuling, Listener
from referee.voice.spectrum import Resampler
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
    assert decided(events) == said
    assert [event.at for event in events] == pytest.approx(1 + 1.5 * np.arange(10), abs=0.06)


@pytest.mark.parametrize("figure", Figure)
def test_a_low_voice_that_shouts_high_is_not_taken_for_another(figure):
    events = heard(room(3, (1, 2 * say("Ben", WORDS[figure], 0.36, higher=1.45))))
    assert decided(events) == [("Ben", figure)]


def test_amid_talk_a_near_miss_is_talk_and_a_louder_name_is_heard():
    talk = [(1 + 2 * index, say("Ben", "u-ie-a-oi-ue-ia-o", 1.2)) for index in range(12)]
    events = heard(room(29, *talk, (25, say("Ben", "ee-aaa")), (27, 2 * shout("Ben", BOOK))))
    assert (decided(events), [event.at for event in events]) == ([("Ben", BOOK)], [pytest.approx(27, abs=0.06)])


def test_a_shout_is_heard_right_after_a_slam():
    slam = np.random.default_rng(1).standard_normal(RATE) * np.exp(-np.arange(RATE) / RATE / 0.02) / 2
    assert decided(heard(room(3, (0.85, slam), (1, shout("Ana", GHOST))))) == [("Ana", GHOST)]


@pytest.mark.parametrize("second", [MOUSE, BOOK])
@pytest.mark.parametrize("players", [("Ana", "Ben"), ("Ben", "Ana")])
def test_the_first_of_two_is_named(players, second):
    events = heard(room(3, (1, shout(players[0], MOUSE)), (1.25, shout(players[1], second))))
    assert decided(events) == [(players[0], MOUSE), (players[1], second)]


@pytest.mark.parametrize("gap", [0.08, 0.12, 0.16])
@pytest.mark.parametrize("players", [("Ana", "Ben"), ("Ben", "Ana")])
def test_a_close_call_goes_to_the_first_or_is_left_open(players, gap):
    events = heard(room(3, (1, shout(players[0], MOUSE)), (1 + gap, shout(players[1], MOUSE))))
    assert decided(events)[:1] == [(players[0], MOUSE)] or len(decided(events)) < len(events)


def test_other_sounds_are_not_shouts():
    time = np.arange(RATE) / RATE
    slam = np.random.default_rng(1).standard_normal(RATE) * np.exp(-time / 0.02) / 2
    chord = sum(np.sin(2 * np.pi * hertz * time) for hertz in (262, 330, 392, 524)) * np.exp(-2 * time) / 10
    laugh = np.tile(np.pad(say("Ana", "aa", 0.11, 1.4), 600), 6)
    talk = say("Ben", "u-ie-a-oi-ue-ia-o", 1.6)
    assert heard(room(10, (1, slam), (2.5, chord), (4.5, laugh), (7, talk))) == []


@pytest.mark.parametrize("size", [37, 320, 4410])
def test_the_size_of_blocks_changes_nothing(size):
    sound, listening = (
        room(4, (1, shout("Ana", BOOK)), (1.3, shout("Ben", GHOST)), (3.5, shout("Ben", CHAIR))),
        listener(),
    )
    events = [event for block in blocks(sound, size) for event in listening.feed(block)] + listening.finish()
    assert events == heard(sound)
    assert len(events) == 3


@pytest.mark.parametrize("rate", [4000, 11025, 44100, 48000])
def test_resampling_keeps_the_time_and_drops_what_is_too_high(rate):
    time, resampler = np.arange(rate) / rate, Resampler(rate)
    sound = np.sin(2 * np.pi * 440 * time) + (rate > 11025) * np.sin(2 * np.pi * 5000 * time)
    made = np.concatenate([resampler.feed(piece) for piece in np.array_split(sound, 301)])
    assert len(made) > 7960
    assert made[50:] == pytest.approx(np.sin(2 * np.pi * 440 * np.arange(50, len(made)) / 8000), abs=0.01)


def test_a_shout_is_pending_until_it_is_known_soon_after_its_end():
    listening, log = listener(), []
    for block in blocks(room(3, (1, shout("Ben", BOOK))), 320, start=3600):
        log.append((block.end - 3600, listening.feed(block), listening.pending_since - 3600))
    ((known, (event,), _),) = [entry for entry in log if entry[1]]
    assert known < 1.38 + 0.3
    assert all(pending <= event.at - 3600 for time, _, pending in log if 1.06 < time < known)
    assert all(pending == math.inf for time, _, pending in log if not 1 < time < known)


def test_memory_and_delay_are_bounded_in_endless_talk():
    listening, talk, sizes = listener(), room(2, (0, say("Ben", "u-ie-a-oi-ue-ia-o", 2))), []
    for index in range(20):
        listening.speaking(2 * index, 2 * index + 0.1)
        listening.feed(Block(2.0 * index, talk, RATE))
        assert listening.pending_since > 2 * index - 0.1
        sizes.append(len(pickle.dumps(listening)))
    assert sizes[-1] < sizes[4] + 2000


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
    listening.notice([flip], {})
    listening.speaking(1.4, 2.2)
    listening.feed(Block(0, room(3, (1.5, spoken("mouse", "en+m3"))), RATE))
    assert listening.learnt({flip.at: GivenRuling("Ben")}) == {}


def test_the_referees_own_talk_does_not_drown_the_next_shout():
    listening, remark = Listener({}, Settings(("Ana", "Ben"), "2")), spoken("That was close", "en+m3")
    listening.notice([Flip(10.2, card("blue book, red mouse"))], {})
    listening.speaking(1, 10)
    sound = room(13, *((at, remark) for at in (1.5, 3.5, 5.5, 7.5)), (11.5, spoken("book", "en+f2")))
    (event,) = listening.feed(Block(0, sound, RATE))
    assert (event.figure, event.evidence["faint"]) == (Figure.BOOK, False)


def test_a_remark_does_not_stop_an_answer_from_being_learnt():
    players = ("Ana", "Ben", "Chloé", "Dan")
    listening, answers = Listener({}, Settings(players, "2")), {0.2: GivenRuling("Dan")}
    listening.notice([Flip(0.2, card("grey mouse, blue chair")), Flip(3.2, card("grey mouse, red book"))], {})
    listening.feed(Block(0, room(4, (1.5, spoken("mouse", "en+m3"))), RATE))
    listening.notice([], answers)
    listening.feed(Block(4, room(3, (0.5, spoken("Whose turn is it", "en+m3") / 2)), RATE))
    for _ in range(60):
        listening.notice([], answers)
    (event,) = listening.feed(Block(7, room(3, (0.5, spoken("mouse", "en+m3"))), RATE))
    assert (event.player, event.evidence["chance"] > 0.85) == ("Dan", True)
