"""Read a file's sound as samples, on the clock of its pictures."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from referee.errors import InputError
from referee.media.audio import JITTER_S, SILENCE_LEVEL, Block, samples_of
from referee.media.files.container import LOCAL_ONLY, open_container, read_head
from referee.media.timing import MAX_STEP_BACK_S, MAX_STEP_FORWARD_S

SEEK_MARGIN_S = 2.0  # In some formats a seek lands after the time that was asked for.
MAX_LEAD_IN_S = 10.0  # A track whose sound starts within this long of another's does not count as silent.
REMEDY = "Give a sound recording, such as a WAV, MP3, M4A, Ogg or FLAC file."


def read_track(
    path: Path, origin: float = 0.0, start: float = 0.0, end: float | None = None, stereo: bool = False
) -> Iterator[Block]:
    """The sound from `start` to `end`, in seconds after the timestamp `origin`. Damage leaves gaps."""
    stop = math.inf if end is None else end
    with open_container(path) as container:
        if start > SEEK_MARGIN_S:
            with suppress(av.FFmpegError):  # Then the sound is read from its beginning.
                container.seek(int((origin + start - SEEK_MARGIN_S) * av.time_base))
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


def sound_stream(container: InputContainer) -> av.AudioStream | None:
    """The first sound track that can be decoded and is not silent. If all are silent, the first of them."""
    streams = {stream.index: stream for stream in container.streams.audio if stream.codec_context is not None}
    audible = _audible_tracks(container.name, list(streams)) if len(streams) > 1 else set()
    return streams[min(audible or streams)] if streams else None


def _audible_tracks(name: str, indices: list[int]) -> set[int]:
    found, until = set[int](), math.inf
    with suppress(av.FFmpegError), av.open(name, container_options=LOCAL_ONLY, metadata_errors="replace") as container:
        for index, frame in _decode(container, indices):
            if indices[0] in found or (frame.time or 0) > until:
                break
            if np.ptp(samples_of(frame)) > SILENCE_LEVEL:
                found.add(index)
                until = min(until, (frame.time or 0) + MAX_LEAD_IN_S)
    return found


def _blocks(container: InputContainer, origin: float, stereo: bool = False) -> Iterator[Block]:
    """The sound with repaired timestamps: like the pictures, it continues without a gap across a clock reset."""
    expected: float | None = None
    source = sound_stream(container)
    for _, frame in _decode(container, [source.index]) if source else ():
        time = (expected or 0.0) if frame.time is None else frame.time - origin
        if expected is None:
            if abs(time) > MAX_STEP_FORWARD_S and frame.time == 0:  # This track has a clock of its own.
                origin, time = 0.0, 0.0
        elif abs(time - expected) < JITTER_S:
            time = expected
        elif not -MAX_STEP_BACK_S <= time - expected <= MAX_STEP_FORWARD_S:
            origin, time = origin + time - expected, expected
        block = Block(time, samples_of(frame, stereo), frame.sample_rate)
        expected = block.end
        yield block


def _decode(container: InputContainer, indices: list[int]) -> Iterator[tuple[int, av.AudioFrame]]:
    """Each frame of these tracks with its track's index. Damaged packets are skipped, and truncation ends it."""
    with suppress(av.FFmpegError):
        for packet in container.demux([container.streams[index] for index in indices]):
            with suppress(av.FFmpegError, ValueError):
                yield from ((packet.stream.index, f) for f in packet.decode() if isinstance(f, av.AudioFrame))
