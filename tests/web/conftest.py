import pytest

from tests.live.microphones import air  # noqa: F401
from tests.web.browsing import chromium
from tests.web.games import serving, write_game


@pytest.fixture
def record(tmp_path):
    return write_game(tmp_path)


@pytest.fixture
def url(record):
    with serving(record, record.with_suffix(".mp4")) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
