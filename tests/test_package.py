"""What an installed referee holds, and that it keeps to this computer."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.samples import GAME, PLAYERS, TRUTH
from tests.voice.files import dubbed
from tests.voice.speech import RATE, recital, room, saved

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "referee"
#: Runs the command line, and tells of each use of the network or of another program. The audit hook sees Python's.
#: On Linux, the table of open files also shows a socket that FFmpeg or MediaPipe holds when it is looked at.
WATCHED = """
import glob, os, sys, threading, time

def audit(event, arguments):
    if event == "import" and arguments[0].startswith("mediapipe"):
        print("MEDIAPIPE", file=sys.stderr)
    if event.startswith(("socket.", "subprocess.", "os.system", "os.exec", "os.posix_spawn", "webbrowser.")):
        print("OUTSIDE", event, arguments, file=sys.stderr)
        raise PermissionError(event)

def sockets():
    return {link for link in map(os.path.realpath, glob.glob("/proc/self/fd/*")) if "socket:" in link}

def watch(inherited):
    while not (opened := sockets() - inherited):
        time.sleep(0.02)
    print("OUTSIDE", opened, file=sys.stderr)

sys.addaudithook(audit)
threading.Thread(target=watch, args=(sockets(),), daemon=True).start()
from referee.cli import main
main()
"""


def test_every_file_of_the_package_is_installed():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
    listed = {
        path for pattern in settings["package-data"]["referee"] for path in PACKAGE.glob(pattern) if path.is_file()
    }
    others = {path for path in PACKAGE.rglob("[!.]*") if path.is_file() and path.suffix not in (".py", ".pyc")}
    assert others == listed


def test_judging_pictures_and_sound_opens_no_connection_and_needs_no_mediapipe(tmp_path):
    video = dubbed(tmp_path / "game.mp4", GAME, room(5)[: 5 * RATE], seconds=5)
    voice = f"--voice=Ana={saved(tmp_path / 'ana.wav', recital('Ana'))}"
    command = [sys.executable, "-c", WATCHED, "judge", video, "--players", PLAYERS, "--variant=2", voice, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)})
    assert "OUTSIDE" not in done.stderr
    assert "MEDIAPIPE" not in done.stderr
    assert json.loads(done.stdout)["rounds"][0]["card"] == TRUTH["rounds"][0]["card"]
