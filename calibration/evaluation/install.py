"""Install the committed project from a wheel and from a git URL, and run it outside the checkout with no network.

python -m calibration.evaluation.install [--way uv-tool]...

Each installation judges the sample game and makes a dispute sheet, with MediaPipe and then without.
It needs Linux (for `unshare`), git, the chosen installers on the path, and the package index.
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
    "uv-tool": 'UV_TOOL_DIR="$PWD/uv" UV_TOOL_BIN_DIR="$PWD/env/bin" uv tool install --python "$PYTHON" "$SOURCE"',
}
OFFLINE = "unshare --map-root-user --net env/bin/referee"
DISPUTE = 'dispute "$SAMPLE" --at 3 -o proof --overwrite --json'
REMOVE_MEDIAPIPE = '"$(dirname "$(realpath env/bin/referee)")/python" -m pip uninstall -y mediapipe'


def check(way: str, source: str, folder: str) -> None:
    """Raise SystemExit at the first step that fails."""
    truth = json.loads((ROOT / "sample_videos" / "game.json").read_bytes())
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"PYTHON": sys.executable, "SOURCE": source, "SAMPLE": str(ROOT / "sample_videos" / "game.mp4")}

    def run(command: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{command}: {done.stderr}")
        return done

    run(WAYS[way])
    environment["XDG_CACHE_HOME"] = f"{folder}/cache"
    for has_mediapipe in (True, False):
        demo = run(f"{OFFLINE} demo --json")
        if demo.stderr or json.loads(demo.stdout)["scores"] != truth["scores"]:
            sys.exit(f"The sample game gave {demo.stderr or demo.stdout}")
        if has_mediapipe:
            run(f"env/bin/referee {DISPUTE}")  # The first sheet downloads the hand model.
        warnings = run(f"{OFFLINE} {DISPUTE}").stderr
        if ("Fingers are not drawn" in warnings) == has_mediapipe:
            sys.exit(f"The sheet {'with' if has_mediapipe else 'without'} MediaPipe warned {warnings!r}")
        run(REMOVE_MEDIAPIPE)


def main(way: list[str] | None = None) -> None:
    url = f"git+{ROOT.as_uri()}"
    with tempfile.TemporaryDirectory() as wheels:
        subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", wheels, url], check=True)
        sources = {"a wheel": str(next(Path(wheels).glob("*.whl"))), "a git URL": url}
        for name, kind in product(way or WAYS, sources):
            with tempfile.TemporaryDirectory() as folder:
                check(name, sources[kind], folder)
            print(f"{name} from {kind}: passed", flush=True)


if __name__ == "__main__":
    typer.run(main)
