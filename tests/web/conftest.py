import pytest

from tests.web.games import serving, write_game


@pytest.fixture
def record(tmp_path):
    return write_game(tmp_path)


@pytest.fixture
def url(record):
    with serving(record, record.with_suffix(".mp4")) as address:
        yield address
