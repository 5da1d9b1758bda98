import pytest

from referee.storage import games_folder
from tests.app.harness import running_app
from tests.media.clips import write_clip


@pytest.fixture
def library_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    games_folder().mkdir(parents=True)


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "game.mp4", 12)


@pytest.fixture
def app(library_folder):
    with running_app() as running:
        yield running
