"""A program, a record and a profile of each release work unchanged. The release itself wrote what they must give."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

from tests.cli.running import referee_json
from tests.samples import opening

RELEASES = sorted(Path(__file__).with_name("fixtures").glob("release-*"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def within(old, new):
    """`new` without the fields that `old` does not have, since fields may be added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: within(old[key], new[key]) for key in old.keys() & new.keys()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(within, old, new))
    return new


def test_its_program_prints_the_same(release, monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(shutil.copytree(release, tmp_path / "copy"))
    opening(Path("clip.mkv"), 4.5)
    runpy.run_path("program.py")
    assert capsys.readouterr().out == Path("printed.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["score", "stats"])
def test_its_record_gives_the_same_json(release, command):
    old = json.loads((release / f"{command}.json").read_bytes())
    assert within(old, referee_json(command, release / "game.jsonl")) == old
