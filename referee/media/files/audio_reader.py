"""Read a file's sound as samples, on the clock of its pictures."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from referee.errors import InputError
from referee.media.audio import SLACK_SECONDS, Block, samples_of
from referee.media.files.container import open_container, sound_stream
from referee.media.files.file_types import read_head
from referee.media.timing import LEAP_SECONDS, RESTART_SECONDS

#: Some formats land after the time that is asked for.
SEEK_MARGIN_SECONDS = 2.0
REMEDY = "Give a sound recording, such as a WAV, MP3, M4A, Ogg or FLAC file."


def read_track(
    path: Path, origin: float = 0.0, start: float = 0.0, end: float | None = None, stereo: bool = False
) -> Iterator[Block]:
    """The sound from `start` to `end`, in seconds after the timestamp `origin`. Damage leaves gaps."""
    stop = math.inf if end is None else end
    with open_container(path) as container:
        if start > SEEK_MARGIN_SECONDS:
            with suppress(av.FFmpegError):  # Then the sound is read from its beginning.
                container.seek(int((origin + start - SEEK_MARGIN_SECONDS) * av.time_base))
        for time, samples, rate in _blocks(container, origin, stereo):
            if time >= stop:
                return
            first, last = max(round((start - time) * rate), 0), round(min((stop - time) * rate, len(samples)))
            if first < last:
                yield Block(time + first / rate, samples[first:last], rate)


def read_recording(path: Path, longest_seconds: float) -> Block:
    """All the sound of a short file."""
    read_head(path)
    try:
        container = open_container(path)
    except InputError:
        raise InputError(f"{path} is not a sound file, or is too damaged to open. {REMEDY}") from None
    blocks: list[Block] = []
    seconds = 0.0
    with container:
        for block in _blocks(container, 0.0):
            blocks.append(block)
            if (seconds := seconds + block.end - block.time) > longest_seconds:
                raise InputError(f"{path} lasts over {longest_seconds:g} seconds. Cut out the part that is needed.")
    if not blocks:
        raise InputError(f"{path} holds no sound. {REMEDY}")
    rate = blocks[0].rate
    return Block(0.0, np.concatenate([block.samples for block in blocks if block.rate == rate]), rate)


def _blocks(container: InputContainer, origin: float, stereo: bool = False) -> Iterator[Block]:
    """Where the timestamps start anew, as in two recordings joined, the sound runs on, as the pictures do."""
    due: float | None = None
    for frame in _frames(container):
        time = (due or 0.0) if frame.time is None else frame.time - origin
        if due is None:
            if abs(time) > LEAP_SECONDS and frame.time == 0:  # This track has a clock of its own.
                origin, time = 0.0, 0.0
        elif abs(time - due) < SLACK_SECONDS:
            time = due
        elif not -RESTART_SECONDS <= time - due <= LEAP_SECONDS:
            origin, time = origin + time - due, due
        block = Block(time, samples_of(frame, stereo), frame.sample_rate)
        due = block.end
        yield block


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    if source := sound_stream(container):
        with suppress(av.FFmpegError):  # A file that breaks off is heard as far as it goes.
            for packet in container.demux(source):
                with suppress(av.FFmpegError, ValueError):
                    yield from source.decode(packet)
