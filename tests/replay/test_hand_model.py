import hashlib
import io
import os
import subprocess
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from referee.errors import InputError
from referee.replay.fingers import hand_model as module
from referee.replay.fingers.hand_model import NETWORKS, VARIABLE, hand_model


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


WEIGHTS = {name: f"weights of {name}".encode() for name in NETWORKS}
WHEEL = zipped({NETWORKS[name]: data for name, data in WEIGHTS.items()})


@pytest.fixture(autouse=True)
def world(tmp_path, monkeypatch):
    """An empty cache, and a pip that serves `world.wheel` or, if that is None, is offline."""
    world = SimpleNamespace(cache=tmp_path / "cache", wheel=WHEEL, downloads=0)

    def pip(command, env, **_):
        world.downloads, world.index = world.downloads + 1, (env or os.environ).get("PIP_INDEX_URL")
        if world.wheel is None:
            return subprocess.CompletedProcess(command, 1, "", "WARNING: Retrying\nERROR: No matching distribution\n")
        Path(command[command.index("--dest") + 1], "mediapipe.whl").write_bytes(world.wheel)
        return subprocess.CompletedProcess(command, 0, "", "")

    monkeypatch.delenv(VARIABLE, raising=False)
    monkeypatch.setattr(module, "WHEEL_SHA256", hashlib.sha256(WHEEL).hexdigest())
    monkeypatch.setattr(module.platformdirs, "user_cache_path", lambda *_, **__: world.cache)
    monkeypatch.setattr(module.subprocess, "run", pip)
    return world


def networks_in(path):
    with zipfile.ZipFile(path) as task:
        assert {entry.compress_type for entry in task.infolist()} == {zipfile.ZIP_STORED}
        return {name: task.read(name) for name in task.namelist()}


def test_the_model_is_fetched_once_with_one_line_of_notice(world, capsys):
    assert networks_in(hand_model()) == WEIGHTS
    assert list(world.cache.iterdir()) == [hand_model()]
    assert world.downloads == 1
    assert capsys.readouterr() == ("", "Fetching the hand model (36 MB, only this once)...\n")


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-30], lambda data: data.replace(b"of", b"fo")])
def test_a_damaged_copy_is_replaced(world, damage):
    path = hand_model()
    path.write_bytes(damage(path.read_bytes()))
    assert networks_in(hand_model()) == WEIGHTS
    assert world.downloads == 2


@pytest.mark.parametrize(
    ("wheel", "message"), [(None, r"offline.*\(pip: No matching distribution\)"), (WHEEL + b"x", "wrong checksum")]
)
def test_a_failed_download_says_what_to_do_and_leaves_nothing(world, wheel, message):
    world.wheel = wheel
    with pytest.raises(InputError, match=f"{message}.*{VARIABLE}"):
        hand_model()
    assert not world.cache.exists()


@pytest.mark.parametrize(("pips", "used"), [(None, "file:///uv"), ("file:///pip", "file:///pip")])
def test_the_index_of_uv_serves_unless_pip_has_its_own(world, monkeypatch, pips, used):
    monkeypatch.setenv("UV_DEFAULT_INDEX", "file:///uv")
    monkeypatch.setenv("PIP_INDEX_URL", pips) if pips else monkeypatch.delenv("PIP_INDEX_URL", raising=False)
    hand_model()
    assert world.index == used


def test_a_cache_that_cannot_be_written(world):
    world.cache.write_text("a file in the way")
    with pytest.raises(InputError, match="cannot be saved in"):
        hand_model()


@pytest.mark.parametrize(("content", "used_in_place"), [(zipped(WEIGHTS), True), (WHEEL, False)], ids=["task", "wheel"])
def test_a_supplied_file_needs_no_download(world, tmp_path, monkeypatch, content, used_in_place):
    supplied = tmp_path / "supplied"
    supplied.write_bytes(content)
    monkeypatch.setenv(VARIABLE, str(supplied))
    assert networks_in(hand_model()) == WEIGHTS
    assert (hand_model() == supplied) == used_in_place
    assert world.downloads == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "cannot be read"), (b"text", "not the hand model"), (zipped({"face.tflite": b""}), "not the hand model")],
    ids=["missing", "text", "another model"],
)
def test_a_wrong_supplied_file_is_refused_even_with_a_cache(tmp_path, monkeypatch, content, message):
    hand_model()
    if content:
        (tmp_path / "supplied").write_bytes(content)
    monkeypatch.setenv(VARIABLE, str(tmp_path / "supplied"))
    with pytest.raises(InputError, match=f"{VARIABLE} names .*{message}"):
        hand_model()
