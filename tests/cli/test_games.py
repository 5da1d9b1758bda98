import json

import pytest

from referee.app.sample import SAMPLE, SAMPLE_PLAYERS
from tests.cli.running import in_subprocess, referee, referee_json, refusal
from tests.samples import GAME, PLAYERS, TRUTH, opening, rulings
from tests.voice.files import dubbed
from tests.voice.speech import RATE, recital, room, saved, shout


def test_the_demo_is_the_sample_game():
    assert (SAMPLE.read_bytes(), SAMPLE_PLAYERS) == (GAME.read_bytes(), PLAYERS)
    done = in_subprocess("demo")
    ranked = sorted(TRUTH["scores"].items(), key=lambda score: -score[1])
    assert done.stdout.endswith("Standings: " + ", ".join(f"{name} {cards}" for name, cards in ranked) + "\n")
    assert (done.returncode, done.stderr, "review" in done.stdout) == (0, "", False)


def test_a_record_scores_as_it_was_judged_and_nothing_else_is_written(tmp_path):
    video, record = opening(tmp_path / "Soirée jeux (1).mp4", 15.5), tmp_path / "game.jsonl"
    judged = referee_json("judge", video, "--players", PLAYERS, "--record", record)
    assert (rulings(judged), judged["scores"]) == (rulings(TRUTH)[:3], {"Ana": 0, "Ben": 2, "Chloé": 1})
    assert referee_json("score", record) == judged
    assert set(tmp_path.iterdir()) == {video, record}
    before = record.read_bytes()
    assert "--overwrite" in refusal("judge", video, "--record", record)
    assert record.read_bytes() == before


def test_a_shout_is_judged_with_the_grabs(tmp_path):
    """Ben shouts the first card's answer, and Ana grabs it. The clip ends before she takes the card, as if she won."""
    first = TRUTH["rounds"][0]
    sound = room(5, (first["attempts"][0]["at"] - 0.2, shout("Ben", first["answer"])))
    video, record = dubbed(tmp_path / "game.mp4", GAME, sound[: 5 * RATE], seconds=5), tmp_path / "game.jsonl"
    voices = [f"--voice={name}={saved(tmp_path / f'{name}.wav', recital(name))}" for name in TRUTH["seats"]]
    judged = referee_json("judge", video, "--players", PLAYERS, "--variant", 2, *voices, "--record", record)
    assert rulings(judged) == [(first["card"], "Ben", ["Ana"], "decided")]
    assert referee_json("score", record)["rounds"] == judged["rounds"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--players", PLAYERS, "--voice", "ana.wav"], "Ana=ana.wav"),
        (["--players", PLAYERS, "--voice", "Zoe=zoe.wav"], "not a player"),
        (["--players", PLAYERS, "--voice", "Ana=absent.wav"], "does not exist"),
        (["--voice", "Ana=ana.wav"], "--players"),
    ],
)
def test_a_voice_that_cannot_be_used_is_refused(options, cause):
    assert cause in refusal("judge", GAME, "--variant", 2, *options)


def test_names_are_printed_as_text(tmp_path):
    (tmp_path / "game.jsonl").write_text(
        '{"type": "game", "format": 1, "players": ["[bold]A", ":smile:"], "variant": "1"}'
    )
    assert "[bold]A 0, :smile: 0" in referee("score", tmp_path / "game.jsonl").stdout


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "does not exist"), (b"", "is empty"), (b"Ana 3, Ben 2\n", "text")]
)
def test_a_file_that_is_no_video_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "game.mp4").write_bytes(content)
    assert cause in refusal("judge", tmp_path / "game.mp4")


@pytest.mark.parametrize("clip", ["blocks", "cups"])
def test_real_hands_without_a_game_are_refused(shared, clip):
    assert "shows no game" in refusal("judge", shared / "hands" / f"{clip}.mp4")


def test_a_game_with_a_fault_fits_a_terminal_of_80_columns(tmp_path):
    card = [{"shape": "mouse", "colour": "white"}, {"shape": "chair", "colour": "blue"}]
    lines = [
        {"type": "game", "players": ["Ana", "Chloé"], "starting_scores": {"Ana": 1}},
        {"type": "card", "at": 2, "card": card},
        {"type": "grab", "at": 3, "player": "Ana", "figure": "ghost"},
        {"type": "grab", "at": 3.2, "player": "Chloé", "figure": "bottle"},
    ]
    (tmp_path / "game.jsonl").write_text("\n".join(map(json.dumps, lines)))
    printed = referee("score", tmp_path / "game.jsonl").stdout
    assert all(told in printed for told in ("answer: bottle", "Chloé took bottle +1.20 s", "Ana pays Chloé"))
    assert max(map(len, printed.splitlines())) <= 80
