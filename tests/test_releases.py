"""A program, a record and a profile of each release work unchanged. The release itself wrote what they must give."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

from tests.cli.running import referee_json
from tests.samples import opening
from tests.surface import surface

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


def test_every_name_argument_and_flag_is_still_there(release):
    old, new = json.loads((release / "surface.json").read_bytes()), surface()
    assert old.keys() <= new.keys()
    assert [f"{name} {part}" for name, parts in old.items() for part in parts if part not in new[name]] == []
    added = [(name, part) for name in old for part in new[name] if part not in old[name] and part[1:-1].isidentifier()]
    assert [(name, part) for name, part in added if part[0] == "(" and f"{part[:-1]}=)" not in new[name]] == []
