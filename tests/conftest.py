import os
from pathlib import Path

import pytest

# As the command line does, and before NumPy is imported: its threads would only take cores from the decoder.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real photos and scored footage, which cannot be part of this repository."""
    if not (SHARED / "photos").is_dir():
        pytest.skip("needs the photos and footage in ../shared")
    return SHARED
