"""The doctor, with a phone on loopback for a camera, and stand-ins for the microphone and the judge."""

import json
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from referee import InputError
from referee.app import doctor
from referee.cli import main
from tests.live.streams import phone

MICROPHONE = "referee.media.devices.microphone.Microphone"


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def judging_30_seconds_in(monkeypatch, seconds):
    def judge(_, progress):
        progress(0, 30)
        progress(30, 30)

    monkeypatch.setattr("referee.app.judging.video.judge", judge)
    monkeypatch.setattr(doctor, "time", SimpleNamespace(perf_counter=iter([0, seconds]).__next__, sleep=lambda _: None))


def hearing(monkeypatch, problem):
    monkeypatch.setattr(MICROPHONE, lambda _: nullcontext(SimpleNamespace(name="[b]Mic", rate=48000, problem=problem)))


@pytest.fixture
def run(monkeypatch, tmp_path, capsys):
    """Runs the command on a computer that lacks only a camera."""
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data" / "referee")
    monkeypatch.setattr("av.enumerate_input_devices", lambda _: [])
    monkeypatch.setattr("referee.replay.fingers.landmarks.Landmarker", lambda: nullcontext(SimpleNamespace(find=len)))
    monkeypatch.setattr("referee.replay.fingers.downloads.hand_model", lambda: "hands.task")
    monkeypatch.setattr(doctor, "CAMERA_TEST_S", 0.2)
    hearing(monkeypatch, None)
    judging_30_seconds_in(monkeypatch, 6)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["referee", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return SimpleNamespace(status=stop.value.code, **capsys.readouterr()._asdict())

    return run


def check_result(run, check, camera="9999"):
    done = run("doctor", "--json", "--camera", camera)
    (found,) = [entry for entry in json.loads(done.out) if entry["check"] == check]
    assert done.status == (found["status"] == "failed")
    return f"{found['status']}: {found['detail']}"


def test_a_working_computer_passes_and_nothing_is_written(run, monkeypatch, tmp_path):
    monkeypatch.setattr(doctor, "MIN_FPS", 0)
    with phone(np.full((120, 160, 3), 128, np.uint8)) as camera:
        done = run("doctor", "--camera", f"{camera.url}/video")
    assert (done.status, done.err, list(tmp_path.iterdir())) == (0, "", [])
    assert [text for text in ("160 x 120", "[b]Mic", "keeps up", "All is well") if text not in done.out] == []


@pytest.mark.parametrize(
    ("grey", "min_fps", "path", "remedy"),
    [(0, 0, "video", "uncover the lens"), (128, 500, "video", "Add light"), (128, 0, "locked", "password")],
)
def test_a_poor_camera_gets_its_remedy(run, monkeypatch, grey, min_fps, path, remedy):
    monkeypatch.setattr(doctor, "MIN_FPS", min_fps)
    with phone(np.full((120, 160, 3), grey, np.uint8)) as camera:
        text = check_result(run, "Camera", f"{camera.url}/{path}")
    assert text.startswith("limited") and remedy in text


@pytest.mark.parametrize(("camera", "remedy"), [("9999", "Plug one in"), ("Logitech", "--list-cameras")])
def test_a_missing_camera_does_not_fail_a_computer(run, camera, remedy):
    assert remedy in check_result(run, "Camera", camera)


def test_a_silent_microphone_is_reported(run, monkeypatch):
    hearing(monkeypatch, "It gives only silence.")
    assert check_result(run, "Microphone").startswith("limited: It gives only silence.")


def test_a_missing_hand_model_only_limits(run, monkeypatch):
    monkeypatch.setattr("referee.replay.fingers.landmarks.Landmarker", raising(InputError("Connect and try again.")))
    assert check_result(run, "Hand model").startswith("limited: Connect and try again.")


def test_a_data_folder_that_cannot_be_made_is_reported(run, tmp_path):
    (tmp_path / "data").touch()
    assert "cannot be made" in check_result(run, "Data folder")


def test_a_slow_computer_is_advised_to_film(run, monkeypatch):
    judging_30_seconds_in(monkeypatch, 25)
    text = check_result(run, "Speed")
    assert text.startswith("limited") and "referee judge" in text


def test_a_judge_that_cannot_run_fails(run, monkeypatch):
    monkeypatch.setattr("referee.app.judging.video.judge", raising(FileNotFoundError("detector.onnx")))
    assert check_result(run, "Speed").startswith("failed: The sample game cannot be judged (detector.onnx). Install")


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (ImportError("libGL.so.1: cannot open shared object file"), "apt install libgl1"),
        (ImportError("DLL load failed while importing cv2"), "Visual C++"),
        (ImportError("cv2.abi3.so: failed to map segment from shared object"), "ran out of memory"),
        (ValueError("numpy.dtype size changed"), "Install referee again"),
    ],
)
def test_a_library_that_does_not_load_fails_with_its_remedy(run, monkeypatch, error, remedy):
    monkeypatch.setattr(doctor, "import_module", raising(error))
    text = check_result(run, "Libraries")
    assert text.startswith("failed") and remedy in text


def test_a_second_opencv_is_found(run, monkeypatch, tmp_path):
    (tmp_path / "opencv_python-4.12.0.dist-info").mkdir()
    (tmp_path / "opencv_python-4.12.0.dist-info" / "METADATA").write_text("Name: opencv-python\nVersion: 4.12.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert check_result(run, "Libraries").startswith("failed: opencv-python and referee's own OpenCV")


def test_any_command_names_the_remedy_for_a_missing_library(run, monkeypatch):
    monkeypatch.setattr(
        "referee.app.judging.video.judge", raising(ImportError("libGL.so.1: cannot open shared object file"))
    )
    done = run("demo")
    assert done.status == 1 and "apt install libgl1" in done.err
