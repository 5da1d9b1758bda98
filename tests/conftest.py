from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real photos and scored footage, which cannot be part of this repository."""
    if not (SHARED / "photos").is_dir():
        pytest.skip("needs the photos and footage in ../shared")
    return SHARED
