"""A room's sound in place of PortAudio's, delivered only when a test says so."""

from types import SimpleNamespace

import pytest

from referee.errors import InputError
from referee.media import Block
from tests.voice.speech import RATE

BLOCK = RATE // 50


class Air:
    """Stands for every microphone that is opened. Its clock is the test camera's."""

    def __init__(self):
        self.blocks, self.problem, self.refusal, self.opened, self.now = [], None, None, 0, 0.0

    def __call__(self, device):
        if self.refusal:
            raise InputError(self.refusal)
        self.opened += 1
        return self

    def sounds(self, samples, at=0.0):
        starts = range(0, len(samples), BLOCK)
        self.blocks += [Block(at + start / RATE, samples[start : start + BLOCK], RATE) for start in starts]

    def read(self):
        return [self.blocks.pop(0) for _ in range(len(self.blocks))]

    def close(self):
        self.opened = max(self.opened - 1, 0)


@pytest.fixture(autouse=True)
def air(monkeypatch):
    """No test opens the computer's own microphone."""
    air = Air()
    monkeypatch.setattr("referee.live.inputs.Microphone", air)
    monkeypatch.setattr("referee.web.routes.live.time", SimpleNamespace(monotonic=lambda: air.now))
    return air
