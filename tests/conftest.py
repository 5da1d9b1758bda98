import os
from pathlib import Path

import pytest

# As the command line does, and before NumPy is imported: its threads would only take cores from the decoder.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SHARED = Path(__file__).resolve().parents[2] / "shared"
NEEDS_SHARED = "needs the photos and footage in ../shared"
LONGEST = ("test_accuracy.py", "test_live.py", "test_judging.py", "test_pictures.py", "test_same_rulings.py")


@pytest.fixture(scope="session")
def shared():
    """The folder of real photos and scored footage, which cannot be part of this repository."""
    if not (SHARED / "photos").is_dir():
        pytest.skip(NEEDS_SHARED)
    return SHARED


@pytest.fixture(autouse=True)
def system_bin(tmp_path_factory, monkeypatch):
    """Stands in for the user's own. It maps each removed path to where that now lies."""
    moved = {}

    def send(path):
        moved[path] = path.rename(tmp_path_factory.mktemp("bin") / path.name)

    monkeypatch.setattr("send2trash.send2trash", send)
    return moved


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left with one of them at the end."""
    items.sort(key=lambda item: item.path.name not in LONGEST)


def pytest_terminal_summary(terminalreporter):
    """Say how many tests could not run, so that a pass without ../shared is not taken for a full one."""
    if skipped := sum(NEEDS_SHARED in str(report.longrepr) for report in terminalreporter.stats.get("skipped", [])):
        message = f"{skipped} tests on real photos and reference footage were skipped, because {SHARED} is missing."
        terminalreporter.write_line(message, yellow=True, bold=True)
