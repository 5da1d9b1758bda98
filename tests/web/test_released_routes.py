"""A client of each release's HTTP routes is told the same today, and perhaps more."""

import json

import pytest

from tests.test_releases import RELEASES, within
from tests.web.tour import tour


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_every_route_gives_what_it_gave(release, tmp_path):
    lines = (release / "routes.jsonl").read_text(encoding="utf-8").splitlines()
    for old, new in zip(map(json.loads, lines), tour(tmp_path), strict=True):
        assert within(old, new) == old
