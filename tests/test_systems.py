"""What other systems do, with stand-ins."""

import errno
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from referee.errors import InputError
from referee.storage import write_output
from tests.cli.running import raising


@pytest.mark.parametrize(("platform", "allowed"), [("darwin", False), ("linux", True)])
def test_macos_gets_no_opencv_that_it_would_have_to_compile(platform, allowed):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [Requirement(line) for line in project["dependencies"] if line.startswith("opencv")]
    applying = [one for one in wanted if not one.marker or one.marker.evaluate({"sys_platform": platform})]
    assert all("5.1.0.95" in one.specifier for one in applying) == allowed


def test_a_file_that_cannot_replace_an_open_one_is_kept_beside_it(tmp_path, monkeypatch):
    (tmp_path / "replay.mp4").write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", raising(PermissionError(errno.EACCES, "Access is denied")))
    with pytest.raises(InputError, match=r"has it open\. The new file is .*replay-\w+\.mp4"):
        write_output(tmp_path / "replay.mp4", b"new")
    assert sorted(path.read_bytes() for path in tmp_path.iterdir()) == [b"new", b"old"]
