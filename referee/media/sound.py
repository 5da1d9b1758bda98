"""Carry a video's sound into an MP4: untouched where that plays everywhere, otherwise cut to the sample, as AAC."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer

from referee.media.container import open_container
from referee.media.cuts import Cut

#: AAC packets from these containers fit an MP4 as they are, and their timestamps never restart.
COPYABLE_FORMATS = {"mov", "matroska"}
SAMPLE_RATE, BITS_PER_SECOND = 48_000, 160_000
#: A decoder needs the packet before the first one that is heard, and none is longer than this.
PRIMING_SECONDS = 0.2
#: Timestamps are rounded, by Matroska to 1 ms. A step of more than this is a real gap or overlap.
SLACK_SAMPLES = SAMPLE_RATE // 50
#: After a step back of more than this, as where two recordings were joined, the sound simply runs on.
RESTART_SAMPLES = SAMPLE_RATE


@dataclass(frozen=True)
class Sound:
    """The sound of these cuts of a video, whose first frame has the timestamp `origin`. Slowed cuts are silent."""

    path: Path
    origin: float
    cuts: Sequence[Cut] = (Cut(),)

    def add_to(self, output: OutputContainer) -> "Track":
        return Track(self, output)


class Track:
    """A sound stream of an MP4 that is being written. There is none if the video has no sound that can be decoded."""

    def __init__(self, sound: Sound, output: OutputContainer) -> None:
        self._sound, self._output, self._written = sound, output, -math.inf
        self._input = open_container(sound.path)
        self._packets: Iterator[av.Packet] = iter(())
        source = next((stream for stream in self._input.streams.audio if stream.codec_context is not None), None)
        if source is None:
            return
        fits = source.codec_context.name == "aac" and COPYABLE_FORMATS & set(self._input.format.name.split(","))
        if fits and tuple(sound.cuts) == (Cut(),):
            self._packets = self._copied(source, output.add_stream_from_template(source))
        else:
            stream = output.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=BITS_PER_SECOND)
            self._packets = self._encoded(source, stream)

    def write_until(self, seconds: float) -> None:
        """Keep up with the pictures, so that the file can be played while it loads."""
        while self._written < seconds and (packet := next(self._packets, None)) is not None:
            self._written = float((packet.pts or 0) * (packet.time_base or 0))
            self._output.mux(packet)

    def close(self) -> None:
        self._input.close()

    def _read(self, source: av.AudioStream) -> Iterator[av.Packet]:
        with suppress(av.FFmpegError):  # A file that breaks off is heard as far as it goes.
            yield from self._input.demux(source)

    def _copied(self, source: av.AudioStream, stream: av.AudioStream) -> Iterator[av.Packet]:
        tick = float(source.time_base or 1)
        shift, last = round(self._sound.origin / tick), -PRIMING_SECONDS / tick
        for packet in self._read(source):
            if packet.size and packet.pts is not None and packet.pts - shift > last:
                last = packet.pts = packet.dts = packet.pts - shift
                packet.stream = stream
                yield packet

    def _encoded(self, source: av.AudioStream, stream: av.AudioStream) -> Iterator[av.Packet]:
        done = 0
        for cut in self._sound.cuts:
            for samples in self._samples(source, cut):
                frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "stereo")
                frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), done
                done += frame.samples
                yield from stream.encode(frame)
        yield from stream.encode(None)

    def _samples(self, source: av.AudioStream, cut: Cut) -> Iterator[np.ndarray]:
        """(2, n) float32 pieces that last exactly as long as the cut, with silence wherever the video has no sound."""
        wanted, done = round(cut.seconds * SAMPLE_RATE) if cut.end < math.inf else None, 0
        for position, samples in self._decoded(source, cut.start) if cut.slowdown == 1 else ():
            step = position - done
            if done and (abs(step) < SLACK_SAMPLES or step < -RESTART_SAMPLES):
                step = 0
            for piece in (*_silence(step), samples[:, max(-step, 0) :]):
                piece = piece if wanted is None else piece[:, : wanted - done]
                if piece.size:
                    done += piece.shape[1]
                    yield piece
            if done == wanted:
                return
        yield from _silence((wanted or 0) - done)

    def _decoded(self, source: av.AudioStream, start: float) -> Iterator[tuple[int, np.ndarray]]:
        """The samples from a little before `start`, each piece with its position counted from `start`."""
        stamp = self._sound.origin + start
        self._input.close()
        self._input = open_container(self._sound.path)
        source = next(stream for stream in self._input.streams.audio if stream.index == source.index)
        if start > PRIMING_SECONDS:
            with suppress(av.FFmpegError):  # Then the sound is read from its beginning.
                self._input.seek(int((stamp - PRIMING_SECONDS) * av.time_base))
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        for packet in self._read(source):
            with suppress(av.FFmpegError, ValueError):  # Damage, or a change of format, leaves a gap.
                for frame in (part for decoded in source.decode(packet) for part in resampler.resample(decoded)):
                    yield round(((frame.time or 0.0) - stamp) * SAMPLE_RATE), frame.to_ndarray()


def _silence(count: int) -> Iterator[np.ndarray]:
    second = np.zeros((2, SAMPLE_RATE if count > 0 else 0), np.float32)
    return (second[:, : count - done] for done in range(0, count, SAMPLE_RATE))
