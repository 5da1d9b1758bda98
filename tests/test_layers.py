"""Data flows one way: media -> vision, voice -> events -> rules -> record -> replay, live -> app -> web, cli."""

import ast
import subprocess
import sys
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "referee"
#: Every package, with those that it may import besides `errors`. Each names only earlier ones.
MAY_IMPORT = {
    "errors": set(),
    "storage": set(),
    "rules": set(),
    "parsing": {"rules"},
    "languages": {"rules"},
    "media": {"parsing", "storage"},
    "record": {"parsing", "rules", "storage"},
    "vision": {"media", "rules"},
    "voice": {"media", "rules"},
    "pipeline": {"media", "parsing", "record", "rules", "storage", "vision", "voice"},
    "replay": {"languages", "media", "pipeline", "record", "rules", "storage", "vision"},
}
MAY_IMPORT["live"] = set(MAY_IMPORT) - {"languages"}
MAY_IMPORT["app"] = set(MAY_IMPORT)
MAY_IMPORT["api"] = set(MAY_IMPORT)
MAY_IMPORT["web"] = set(MAY_IMPORT) - {"api", "voice"}
MAY_IMPORT["cli"] = set(MAY_IMPORT) - {"api"}
#: Modules that a package may not import, although it may import their neighbours.
MAY_NOT_IMPORT = {
    "media": "parsing.players",
    "record": "parsing.players",
    "replay": "pipeline.detection",
    "web": "pipeline.detection",
}
#: The only places that know these libraries.
KEPT_TO = {
    "mediapipe": {"replay"},
    "sounddevice": {"media"},
    "filelock": {"storage"},
    "rich": {"cli"},
    "typer": {"cli"},
    "http": {"web"},
    "socket": {"web"},
    "starlette": {"web"},
    "uvicorn": {"web"},
    "urllib": {"web"},
    "subprocess": {"replay", "app", "web"},
}


def imports(path):
    package = ".".join(path.parent.relative_to(PACKAGE.parent).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@cache
def imported_by(layer):
    files = [*(PACKAGE / layer).rglob("*.py"), *PACKAGE.glob(f"{layer}.py")]
    return {name for path in files for name in imports(path)}


def libraries_of(layer):
    return {name.split(".")[0] for name in imported_by(layer)} - {"referee"}


def test_every_part_has_its_place_and_no_import_can_lead_back():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.glob("*/*.py")} | {
        "errors",
        "storage",
    } == set(MAY_IMPORT)
    order = list(MAY_IMPORT)
    assert [layer for index, layer in enumerate(order) if not MAY_IMPORT[layer] <= set(order[:index])] == []


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_before_it(layer):
    used = {name.split(".")[1] for name in imported_by(layer) if name.startswith("referee.")}
    assert used <= MAY_IMPORT[layer] | {layer, "errors"}
    assert not [name for name in imported_by(layer) if name.startswith(f"referee.{MAY_NOT_IMPORT.get(layer)}")]


@pytest.mark.parametrize("layer", ["rules", "record"])
def test_the_rules_and_the_record_need_only_the_standard_library(layer):
    assert libraries_of(layer) <= sys.stdlib_module_names


def test_a_record_is_read_and_scored_with_nothing_installed():
    """Only writing needs libraries, which `storage` imports when it takes a lock."""
    script = (
        "from referee.record import read_record, report; from referee.rules import play;"
        "record = read_record('tests/fixtures/record-format-1.jsonl'); report(play(record.settings, record.events))"
    )
    subprocess.run([sys.executable, "-S", "-E", "-c", script], cwd=PACKAGE.parent, check=True)


@pytest.mark.parametrize("library", KEPT_TO)
def test_a_library_stays_in_its_place(library):
    assert {layer for layer in MAY_IMPORT if library in libraries_of(layer)} <= KEPT_TO[library]


@pytest.mark.parametrize("layer", ["vision", "voice"])
def test_seeing_and_hearing_know_no_scores(layer):
    assert not imported_by(layer) & {f"referee.rules.{name}" for name in ("play", "Game", "Round")}


def test_the_product_imports_neither_the_simulator_nor_the_recipes():
    assert not libraries_of(".") & {"sample_videos", "calibration", "tests", "torch"}
