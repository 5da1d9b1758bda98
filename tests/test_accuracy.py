"""Accuracy on rendered games may not drop below baseline.json. Raise the baseline when it improves."""

import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from calibration.evaluation.accuracy import Scorer, games, judged
from sample_videos.simulator.drawn_deck import drawn_deck
from sample_videos.simulator.filming import simulate
from sample_videos.simulator.situations import off
from tests.samples import FOLDER

BASELINE = json.loads(Path(__file__).with_name("baseline.json").read_text())


def check(name, all_games):
    scorer = Scorer()
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for game, result in zip(all_games, pool.map(judged, all_games), strict=True):
            scorer.add(game.video.stem, game.truth, result)
    summary, notes = scorer.summary(), "\n".join(scorer.notes)
    assert summary["rounds"] == BASELINE[name]["rounds"]
    assert summary["right"] >= BASELINE[name]["right"], notes
    assert (summary["wrong"], summary["phantom"], summary["misordered"]) == (0, 0, 0), notes
    assert summary["median_timing_ms"] <= BASELINE[name]["median_timing_ms"]


def test_the_sample_games():
    check("samples", games([FOLDER]))


def test_the_shared_footage(shared):
    check("shared", games([shared / "footage"]))


def test_real_hands_in_real_rooms(shared):
    check("grafts", games([shared / "grafts"]))


def test_lively_games(shared):
    check("lively", games([shared / "lively"]))


def test_lively_games_fresh_from_the_simulator(tmp_path):
    for seed in (95000, 95001, 95002):
        simulate(tmp_path / f"{seed}.mp4", seed, drawn_deck(), lively=True, rate=15, height=480, preset="ultrafast")
    check("fresh", games([tmp_path]))


def test_a_figure_that_is_knocked_off_the_table_is_no_grab(tmp_path):
    simulate(tmp_path / "off.mp4", 95003, drawn_deck(), [(off, "")] * 3, rate=15, height=480, preset="ultrafast")
    (game,) = games([tmp_path])
    grabbed = [[attempt["figure"] for attempt in played["attempts"]] for played in judged(game)["rounds"]]
    assert grabbed == [[true["answer"]] for true in game.truth["rounds"]]
