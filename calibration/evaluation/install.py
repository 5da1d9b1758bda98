"""Install the committed project in each way that the manual names, and judge the sample game outside the checkout.

python -m calibration.evaluation.install [--way uv-tool]...

It needs uv, pipx and git on the path, and the package index. Each way starts with no hand model.
"""

import json
import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import typer

ROOT = Path(__file__).parents[2]
#: Shell commands that install $SOURCE so that env/bin/referee is the command.
WAYS = {
    "pip": '"$PYTHON" -m venv env && env/bin/pip install "$SOURCE"',
    "pipx": 'PIPX_HOME="$PWD/pipx" PIPX_BIN_DIR="$PWD/env/bin" pipx install --python "$PYTHON" "$SOURCE"',
    "uv-pip": 'uv venv --python "$PYTHON" env && uv pip install --python env "$SOURCE"',
    "uv-tool": 'UV_TOOL_DIR="$PWD/uv" UV_TOOL_BIN_DIR="$PWD/env/bin" uv tool install --python "$PYTHON" "$SOURCE"',
}


def attempt(way: str, source: str) -> str | None:
    """What went wrong, if anything."""
    truth = json.loads((ROOT / "sample_videos" / "game.json").read_bytes())
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with tempfile.TemporaryDirectory() as folder:
        for command, more in (
            (WAYS[way], {"PYTHON": sys.executable, "SOURCE": source}),
            ("env/bin/referee demo --json", {"XDG_CACHE_HOME": f"{folder}/cache"}),
        ):
            done = subprocess.run(command, shell=True, cwd=folder, env=environment | more, capture_output=True)
            if done.returncode:
                return done.stderr.decode()
    said = json.loads(done.stdout)
    complaints = [line for line in done.stderr.decode().splitlines() if not line.startswith("Fetching the hand model")]
    if complaints or said["warnings"] or said["scores"] != truth["scores"]:
        return f"scores {said['scores']}, {complaints or said['warnings']}"
    return None


def main(way: list[str] | None = None) -> None:
    """Print each way's outcome, and fail if any has failed."""
    url, failed = f"git+{ROOT.as_uri()}", False
    with tempfile.TemporaryDirectory() as wheels:
        subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", wheels, url], check=True)
        sources = {"a wheel": str(next(Path(wheels).glob("*.whl"))), "a git URL": url}
        for name, kind in product(way or WAYS, sources):
            trouble = attempt(name, sources[kind])
            print(f"{name} from {kind}: {trouble or 'judged with no warning'}", flush=True)
            failed |= bool(trouble)
    raise typer.Exit(failed)


if __name__ == "__main__":
    typer.run(main)
