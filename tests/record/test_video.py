import pytest

from referee.errors import InputError
from referee.record import Record, RecordWriter, check_video, find_video, read_record
from referee.rules import Settings

SETTINGS = Settings(("Ana", "Ben"))


@pytest.fixture
def home(tmp_path):
    """A folder with game.jsonl and its video, clips/game.mp4."""
    video = tmp_path / "home/clips/game.mp4"
    video.parent.mkdir(parents=True)
    video.write_bytes(b"a" * 2_000_000)
    RecordWriter(tmp_path / "home/game.jsonl", SETTINGS, video).close()
    return tmp_path / "home"


def found(folder):
    return find_video(folder / "game.jsonl", read_record(folder / "game.jsonl"))


@pytest.mark.parametrize("place", ["clips/game.mp4", "clips/renamed.mov", "game.mp4", "renamed.mp4"])
def test_the_video_is_found_after_both_have_moved(home, place):
    moved = home.rename(home.with_name("elsewhere"))
    (moved / "clips/game.mp4").rename(moved / place)
    (moved / "clips/a decoy.mp4").write_bytes(b"b" * 2_000_000)
    assert found(moved) == moved / place


@pytest.mark.parametrize("content", [b"a" * 1_999_999 + b"b", b"a"], ids=["same size", "other size"])
def test_another_video_of_the_same_name_is_the_wrong_video(home, content):
    (home / "clips/game.mp4").write_bytes(content)
    with pytest.raises(InputError, match="wrong video"):
        found(home)
    with pytest.raises(InputError, match="wrong video"):
        check_video(home / "clips/game.mp4", read_record(home / "game.jsonl"))


def test_a_lost_video(home):
    (home / "clips/game.mp4").unlink()
    with pytest.raises(InputError, match="Put it beside the record"):
        found(home)
    with pytest.raises(InputError, match="names no video"):
        find_video(home / "game.jsonl", Record(SETTINGS))


def test_a_typed_record_may_give_only_the_path(home):
    (home / "game.jsonl").write_text('{"type": "game", "players": ["Ana", "Ben"], "video": "clips/game.mp4"}')
    assert found(home) == home / "clips/game.mp4"
