"""From a video's sound track to rulings. What the camera sees is given."""

import json
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

import referee
from referee.app.judging.cache import JudgingOptions
from referee.media import Video
from referee.pipeline import detection as watching
from referee.pipeline.profile import Profile
from referee.record import Record, fields
from referee.rules import Card, Figure, Flip, Grab, Item, Settings, SetWinner, Shout, Variant, play
from referee.vision.decide.seats import Seats
from referee.vision.freezes import FreezeDetector
from referee.voice import read_voice
from referee.voice.soundtrack import Soundtrack
from tests.samples import GAME, TRUTH
from tests.voice.files import dubbed
from tests.voice.speech import RATE, recital, room, saved, shout, spoken, voice

SEATS = {"Ana": 6, "Ben": 10}
VOICES = {"Ana": "Ana", "Ben": "Ben"}
GHOST, BOTTLE, MOUSE, BOOK, CHAIR = Figure
DIRECT = Card(Item(CHAIR, CHAIR.colour), Item(BOOK, MOUSE.colour))
INDIRECT = Card(Item(MOUSE, GHOST.colour), Item(CHAIR, BOOK.colour))
SEEN = [Flip(1, DIRECT), Flip(4, INDIRECT), Grab(5.5, "Ana", BOTTLE)]


@cache
def sound():
    return room(TRUTH["seconds"], (2, shout("Ben", CHAIR)), (5, shout("Ben", BOTTLE)))


@pytest.fixture
def judge(monkeypatch, tmp_path):
    """`referee.judge` in variant 2, with a camera that reports SEEN."""

    @contextmanager
    def open_engine(seats, *_, **__):
        yield SimpleNamespace(
            freezes=FreezeDetector(),
            saw_greyscale=False,
            feed=lambda _: [],
            finish=lambda: SEEN,
            figures_found=set(Figure),
            seats=Seats(seats),
        )

    monkeypatch.setattr(watching, "open_engine", open_engine)
    monkeypatch.setattr(Video, "frames", lambda *_: iter(()))

    def judge(video, voices=VOICES, **options):
        files = {name: saved(tmp_path / f"{name}.wav", recital(player)) for name, player in voices.items()}
        return referee.judge(video, SEATS, voices=files, **{"variant": "2"} | options)

    return judge


def rulings(game):
    return [(played.winner, played.faults, played.status) for played in game.rounds]


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("plain.mp4", {}),
        ("late.mp4", {"late_s": 0.6}),
        ("from-an-hour.mkv", {"offset_s": 3600, "late_s": 0.6, "codec": "libopus"}),
        ("from-an-hour.ts", {"offset_s": 3600}),
    ],
)
def test_shouts_are_on_the_clock_of_the_pictures(judge, tmp_path, name, how):
    video = dubbed(tmp_path / name, GAME, sound()[: 8 * RATE], seconds=8, **how)
    judged = judge(video, {"ana": "Ana", "BEN": "Ben"})
    assert rulings(judged.game) == [("Ben", (), "decided"), ("Ana", ("Ben",), "decided")]
    assert (judged.game.rounds[0].right.at, judged.warnings) == (pytest.approx(2, abs=0.06), ())
    table = Profile(SEATS, voices={player: voice(player) for player in SEATS})
    part = watching.detect_events(Video(video), table, judged.record.settings, start=3.5, end=7)
    assert [event.at for event in part.events if isinstance(event, Shout)] == [pytest.approx(5, abs=0.06)]


def test_a_round_after_the_sound_has_ended_is_for_review(judge, tmp_path):
    game = judge(dubbed(tmp_path / "short.mp4", GAME, sound()[: int(3.5 * RATE)], seconds=8)).game
    assert [played.status for played in game.rounds] == ["decided", "review"]


def test_a_round_before_the_sound_has_begun_is_for_review(judge, tmp_path):
    game = judge(dubbed(tmp_path / "late.mp4", GAME, sound()[: 8 * RATE], late_s=3, seconds=8)).game
    assert rulings(game) == [(None, (), "review"), ("Ana", ("Ben",), "decided")]


def test_a_player_who_does_not_wait_is_at_fault(judge, tmp_path):
    said = room(8, (1.8, shout("Ben", CHAIR)), (2.8, shout("Ana", CHAIR)))
    judged = judge(dubbed(tmp_path / "a.mp4", GAME, said, seconds=8), waits={"Ben": 1.5})
    assert rulings(judged.game)[0] == ("Ana", ("Ben",), "decided")


def test_another_recording_of_a_voice_is_judged_anew(tmp_path):
    def key(player):
        voices = {"Ana": saved(tmp_path / "ana.wav", recital(player))}
        return JudgingOptions(variant=Variant.TWO, voices=voices).cache_key

    assert key("Ana") == key("Ana") != key("Ben")


def test_voices_in_variant_1_are_pointed_out(judge):
    assert "--variant 2" in judge(GAME, variant="1").warnings[0]


@pytest.mark.parametrize("muted", [False, True])
def test_without_sound_it_says_so_first_and_judges_grabs(judge, tmp_path, muted):
    said = []
    judged = judge(
        dubbed(tmp_path / "m.mp4", GAME, np.zeros(RATE, "f4"), seconds=1) if muted else GAME, warn=said.append
    )
    assert rulings(judged.game) == [(None, (), "review"), ("Ana", (), "decided")]
    assert "has no sound" in said[0]


def test_without_samples_it_knows_the_words_and_asks_once_whose_voice_it_is(judge, tmp_path):
    said = room(8, (2, spoken("Sessel", "de+m3")), (5, spoken("Sessel", "de+m3")))
    judged = judge(dubbed(tmp_path / "a.mp4", GAME, said, seconds=8), {}, language="de")
    assert ([played.status for played in judged.game.rounds], judged.warnings) == (["review"] * 2, ())
    game = play(judged.record.settings, [*judged.record.events, SetWinner(1, "Ben")])
    assert rulings(game) == [("Ben", (), "decided"), ("Ana", ("Ben",), "decided")]


@pytest.mark.parametrize(
    ("shouts", "status"),
    [
        ([], "review"),
        ([("Ana", BOOK)], "review"),
        ([("Ana", BOOK), ("Ben", CHAIR)], "decided"),
    ],
)
def test_a_round_without_the_right_shout_is_for_review(shouts, status):
    events = [SEEN[0], *(Shout(2 + 0.2 * i, *said) for i, said in enumerate(shouts))]
    record = Record(Settings(tuple(SEATS), Variant.TWO), events)
    assert play(record.settings, [*events, *watching.missed_event_doubts(record)]).rounds[0].status == status


def test_the_shared_games_with_their_true_cards_and_grabs(shared):
    """The floor for hearing alone: 12 of 16 rounds right, and none wrong."""
    right = 0
    for clip in ("crier", "shout"):
        truth = json.loads((shared / "footage" / f"{clip}.json").read_text(encoding="utf-8"))
        voices = {name: read_voice(shared / "footage" / file) for name, file in truth["voices"].items()}
        with Video(shared / "footage" / f"{clip}.mp4") as video:
            sound, events = Soundtrack(video, voices, list(voices)), []
        for true in truth["rounds"]:
            events.append(Flip(true["revealed_at"], fields.card(true["card"])))
            events += [
                Grab(a["at"], a["player"], Figure(a["figure"])) for a in true["attempts"] if a["action"] == "grab"
            ]
        settings = Settings(tuple(voices), Variant.TWO)
        record = Record(settings, events := [*events, *sound.shouts(settings, {}, events, truth["language"], [])])
        game = play(record.settings, [*events, *watching.missed_event_doubts(record)])
        for played, true in zip(game.rounds, truth["rounds"], strict=True):
            if played.status == "decided":
                assert (played.winner, sorted(played.faults)) == (true["winner"], sorted(true["faults"]))
                right += 1
    assert right >= 12
