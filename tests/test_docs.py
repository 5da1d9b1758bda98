import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from referee.cli import app
from referee.record import read_record
from referee.rules import play
from tests.samples import GAME
from tests.voice.files import dubbed
from tests.voice.speech import RATE, room

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")), ROOT / "CHANGELOG.md"]
COMMANDS = typer.main.get_command(app).commands


def commands_in(page):
    """The arguments of each referee command that a page shows."""
    lines = re.findall(r"^(?:referee|\./run) (?!test|lint)(.+)", "".join(blocks(page, "sh")), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if commands_in(page)], ids=lambda page: page.name)
def test_the_commands_are_written_as_the_command_line_takes_them(page):
    for name, *arguments in commands_in(page):
        assert COMMANDS[name].make_context(name, arguments).args == []


def test_every_command_is_in_the_manual():
    table = (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if not re.search(rf"^\|[^|]*`{name}\b", table, re.MULTILINE)] == []


def test_the_readme_settles_judges_and_replays_a_film(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    dubbed(tmp_path / "game.mp4", GAME, room(10)[: 10 * RATE], seconds=10)
    for arguments in commands_in(ROOT / "README.md"):
        if "game.mp4" in arguments:
            assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    written = {path.name for path in tmp_path.rglob("*.*")}
    assert written == {"game.mp4", "at-0m07s.png", "at-0m07s.mp4", "game.jsonl", "replay.mp4"}


def test_the_typed_record_scores(tmp_path):
    (tmp_path / "game.jsonl").write_text(blocks(ROOT / "docs/reference/record.md", "json")[0], encoding="utf-8")
    record = read_record(tmp_path / "game.jsonl")
    assert play(record.settings, record.events).scores == {"Ana": 1, "Ben": 0}


@pytest.mark.parametrize("page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda p: p.name)
def test_the_examples_run(monkeypatch, tmp_path, page):
    shutil.copytree(ROOT / "sample_videos", tmp_path / "sample_videos")
    monkeypatch.chdir(tmp_path)
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
