"""Check whether this computer can referee. Libraries are imported late, because any of them may be what is broken."""

import platform
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module, metadata
from itertools import takewhile
from pathlib import Path

from referee.errors import NO_MEMORY, InputError, is_out_of_memory
from referee.storage import check_folder, data_folder

#: The distributions that have compiled code and so can fail to load, with their modules.
LIBRARIES = {
    "numpy": "numpy",
    "opencv-contrib-python": "cv2",
    "av": "av",
    "pillow": "PIL.Image",
    "pillow-heif": "pillow_heif",
}
OTHER_OPENCVS = ("opencv-python", "opencv-python-headless", "opencv-contrib-python-headless")
REINSTALL = "Install referee again in a new environment, as its README says."
#: The camera is read for this long, which lets its exposure settle.
CAMERA_TEST_S = 2.0
#: With fewer frames a second, close finishes need review.
MIN_FPS = 20
#: A covered lens gives only noise, below this grey level.
BLACK_LEVEL = 24
#: A live game also decodes a camera, serves the page and may record, so judging may take only this share of the time.
MAX_LOAD = 0.6


class CheckStatus(StrEnum):
    OK = "ok"
    LIMITED = "limited"
    FAILED = "failed"


@dataclass(frozen=True)
class CheckResult:
    """`detail` says what was found, and any remedy. Only a failure keeps recordings from being judged."""

    check: str
    status: CheckStatus
    detail: str


def run_checks(sample: Path, camera: str = "0", microphone: str | None = None) -> Iterator[CheckResult]:
    """Yield each result as soon as it is known. Without the libraries, nothing else can be checked."""
    yield (libraries := _run_check("Libraries", CheckStatus.FAILED, _libraries))
    if libraries.status is CheckStatus.OK:
        yield _run_check("Hand model", CheckStatus.LIMITED, _hand_model)
        yield _run_check("Data folder", CheckStatus.LIMITED, _data_folder)
        yield _run_check("Camera", CheckStatus.LIMITED, lambda: _camera(camera))
        yield _run_check("Microphone", CheckStatus.LIMITED, lambda: _microphone(microphone))
        yield _speed(sample)


def explain_import_error(error: Exception) -> str:
    """The cause and the remedy of a library that does not load."""
    remedy = REINSTALL
    if is_out_of_memory(error):
        remedy = NO_MEMORY
    elif any(name in str(error) for name in ("libGL", "libglib", "libgthread", "libxcb")):
        remedy = "Run `sudo apt install libgl1 libglib2.0-0`, or on Fedora `sudo dnf install mesa-libGL glib2`."
    elif "DLL" in str(error):
        remedy = "Install Microsoft's Visual C++ Redistributable, and on Windows N its Media Feature Pack."
    return f"A library cannot be loaded ({error}). {remedy}"


def _run_check(check: str, on_error: CheckStatus, job: Callable[[], str]) -> CheckResult:
    try:
        return CheckResult(check, CheckStatus.OK, job())
    except InputError as error:
        return CheckResult(check, on_error, str(error))
    except Exception as error:  # A broken library may raise anything.
        return CheckResult(check, on_error, explain_import_error(error))


def _libraries() -> str:
    if others := [name for name in OTHER_OPENCVS if _installed(name)]:
        raise InputError(f"{' and '.join(others)} and referee's own OpenCV overwrite each other. {REINSTALL}")
    for module in ("referee.media.libraries", *LIBRARIES.values()):
        import_module(module)
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in LIBRARIES)
    return f"Python {platform.python_version()} on {sys.platform} ({platform.machine()}), {versions}."


def _installed(name: str) -> bool:
    return any(metadata.distributions(name=name))


def _hand_model() -> str:
    import numpy as np

    from referee.replay.fingers import downloads, landmarks

    try:
        with landmarks.Landmarker() as landmarker:
            landmarker.find(np.zeros((16, 16, 3), np.uint8))
    except InputError as error:
        raise InputError(f"{error} Only the fingers drawn on dispute sheets need it.") from None
    return f"MediaPipe {downloads.OFFLINE_RELEASE} runs {downloads.hand_model()}"


def _data_folder() -> str:
    check_folder(data_folder())
    return f"Games and the table are kept in {data_folder()}"


def _camera(wanted: str) -> str:
    from referee.media import Frame
    from referee.media.devices.cameras import find_camera, is_phone, list_cameras
    from referee.media.devices.stream import Stream

    if is_phone(wanted):
        return "A phone's browser is checked on its own page, once `referee live --camera phone` has invited it."
    if (camera := find_camera(wanted)) is None:
        raise InputError(f"No camera is called {wanted!r}. `referee live --list-cameras` names them.")
    with closing(Stream(camera, max_rate=1000)) as stream:
        sent = takewhile(lambda item: item.time < CAMERA_TEST_S, stream)
        seen = [(frame.time, frame.size_wh, frame.thumbnail().max()) for frame in sent if isinstance(frame, Frame)]
    if len(seen) < 2:
        raise InputError(f"{camera.name} opens but sends no pictures. Plug it in again, or choose another --camera.")
    seconds, (width, height), brightest = seen[-1]
    rate = (len(seen) - 1) / seconds
    found = f"{camera.name} gives {width} x {height} at {rate:.0f} frames a second."
    if brightest < BLACK_LEVEL:
        raise InputError(f"{found} They are black: uncover the lens, and switch on the light.")
    if rate < MIN_FPS:
        raise InputError(f"{found} Close finishes need {MIN_FPS}. Add light: cameras slow down when it is dim.")
    others = [f"{number} ({other.name})" for number, other in enumerate(list_cameras()) if other != camera]
    return f"{found} --camera can also choose {', '.join(others)}." if others else found


def _microphone(wanted: str | None) -> str:
    from referee.media.devices.microphone import MAX_SILENCE_S, Microphone

    try:
        with Microphone(wanted) as microphone:
            time.sleep(MAX_SILENCE_S * 1.1)
            if microphone.problem:
                raise InputError(microphone.problem)
            return f"{microphone.name} gives sound at {microphone.rate} Hz."
    except InputError as error:
        raise InputError(f"{error} Only live games with shouts need one.") from None


def _speed(sample: Path) -> CheckResult:
    from referee.app.judging import video as judging

    progress_times: list[tuple[float, float]] = []
    try:
        judging.judge(sample, progress=lambda seconds, _: progress_times.append((seconds, time.perf_counter())))
    except Exception as error:
        return CheckResult("Speed", CheckStatus.FAILED, f"The sample game cannot be judged ({error}). {REINSTALL}")
    video_s, elapsed_s = (last - first for first, last in zip(progress_times[0], progress_times[-1], strict=True))
    found = f"{video_s:.0f} s of the rendered sample game were judged in {elapsed_s:.1f} s."
    if elapsed_s <= MAX_LOAD * video_s:
        return CheckResult("Speed", CheckStatus.OK, f"{found} That keeps up with a live game.")
    remedy = "Close other programs and plug the computer in, or film the game and use `referee judge`."
    return CheckResult("Speed", CheckStatus.LIMITED, f"{found} A live game may fall behind. {remedy}")
