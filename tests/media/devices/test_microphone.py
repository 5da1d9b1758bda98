import builtins
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from referee import InputError
from referee.media.devices.microphone import QUEUED_S, Microphone

BUILT_IN = {"name": "Built-in", "default_samplerate": 48000.0, "max_input_channels": 1, "index": 0, "hostapi": 0}


class SoundDevice:
    """The part of sounddevice that is used, with a clock."""

    class PortAudioError(Exception):
        pass

    def __init__(self):
        self.devices, self.refuses, self.now, self.open = [BUILT_IN], False, 100.0, False
        self.buffer = np.zeros((960, 1), np.float32)

    def query_devices(self, device=None, kind=None):
        if kind is None:
            return self.devices
        if not self.devices:
            raise self.PortAudioError("Error querying device -1")
        return self.devices[device or 0]

    def InputStream(self, *, device, samplerate, blocksize, channels, dtype, callback):
        assert (samplerate, blocksize, channels, dtype) == (48000, 960, 1, "float32")
        self.callback, self.open, self.chosen = callback, True, device
        return self

    def start(self):
        if self.refuses:
            raise self.PortAudioError("Device unavailable", -9985)

    def close(self):
        self.open = False

    def deliver(self, value=0.1, after=0.02, age=0.03, overflow=False):
        self.now += after
        self.buffer[:] = value
        times = SimpleNamespace(currentTime=7 + age if age else 0, inputBufferAdcTime=7 if age else 0)
        self.callback(self.buffer, 960, times, SimpleNamespace(input_overflow=overflow))


@pytest.fixture
def device(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", device := SoundDevice())
    return device


@pytest.mark.parametrize(("age", "first"), [(0.03, 99.99), (0, 100.0)])
def test_blocks_follow_on_however_unevenly_they_come(device, age, first):
    with Microphone(clock=lambda: device.now) as microphone:
        for value, after in enumerate([0.02, 0.2, 0, 0]):
            device.deliver(value, after, age)
        blocks = microphone.read()
        assert microphone.read() == []
    assert [block.time for block in blocks] == pytest.approx(first + 0.02 * np.arange(4), abs=0.001)
    assert ([block.samples[0] for block in blocks], device.open) == ([0, 1, 2, 3], False)


def test_lost_sound_shows_as_a_gap(device):
    microphone = Microphone(clock=lambda: device.now)
    device.deliver()
    device.deliver(after=0.52, overflow=True)
    first, second = microphone.read()
    assert second.time - first.end == pytest.approx(0.5)


def test_it_keeps_to_a_clock_that_drifts_and_holds_little(device):
    microphone = Microphone(clock=lambda: device.now)
    for _ in range(5000):
        device.deliver(after=0.02001)
    assert len(microphone.read()) == QUEUED_S / 0.02
    device.deliver()
    assert microphone.read()[0].time == pytest.approx(device.now - 0.03, abs=0.002)


def test_silence_and_an_unplugged_microphone_are_named(device):
    microphone = Microphone(clock=lambda: device.now)
    device.deliver()
    assert microphone.problem is None
    device.deliver(0, after=3)
    assert "only silence" in microphone.problem
    device.now += 3
    assert "has stopped" in microphone.problem


def test_remedies(device):
    with pytest.raises(InputError, match="Choose from: Built-in"):
        Microphone("USB")
    device.refuses = True
    with pytest.raises(InputError, match=r"cannot be opened \(Device unavailable\)"):
        Microphone()
    assert not device.open
    device.devices = []
    with pytest.raises(InputError, match="Plug one in"):
        Microphone()


def test_windows_lists_a_microphone_once_for_each_host_api(device):
    """MME, which comes first, cuts names off at 31 characters."""
    names = ["Microphone Array (Realtek(R) Audio)", "Microphone (USB Audio)", "Microphone (USB Audio) 2"]
    listed = [(api, name[: 99 if api else 31]) for api in range(3) for name in names]
    device.devices = [BUILT_IN | {"index": n, "hostapi": api, "name": name} for n, (api, name) in enumerate(listed)]
    for wanted, number in [("realtek", 0), ("Realtek(R) Audio", 3), ("microphone (usb audio)", 1)]:
        Microphone(wanted)
        assert device.chosen == number
    with pytest.raises(InputError, match="does not name one microphone") as refusal:
        Microphone("USB")
    assert str(refusal.value).count(names[2]) == 1


def test_without_portaudio(monkeypatch):
    real = builtins.__import__

    def importing(name, *rest):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real(name, *rest)

    monkeypatch.setattr(builtins, "__import__", importing)
    with pytest.raises(InputError, match="libportaudio2"):
        Microphone()
