"""Data flows one way: media -> vision -> events -> rules -> record -> terminal, replay, web."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "referee"
MAY_IMPORT = {
    "rules": set(),
    "media": set(),
    "record": {"rules"},
    "vision": {"media", "rules"},
    "voice": {"media", "rules"},
}


def imports(path):
    package = ".".join(path.parent.relative_to(PACKAGE.parent).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imported_by(folder):
    return {name for path in folder.rglob("*.py") for name in imports(path)}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_before_it(layer):
    used = {name.split(".")[1] for name in imported_by(PACKAGE / layer) if name.startswith("referee.")}
    assert used <= MAY_IMPORT[layer] | {layer, "errors"}


def test_vision_knows_no_scores():
    assert not imported_by(PACKAGE / "vision") & {f"referee.rules.{name}" for name in ("play", "Game", "Round")}


def test_the_product_imports_neither_the_simulator_nor_the_recipes():
    assert not {name.split(".")[0] for name in imported_by(PACKAGE)} & {"sample_videos", "calibration", "torch"}
