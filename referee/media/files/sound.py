"""Carry a video's sound into an MP4: untouched where that plays everywhere, otherwise cut to the sample, as AAC."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer, OutputContainer

from referee.media.cuts import Cut
from referee.media.files.container import open_container
from referee.media.timing import LEAP_SECONDS, RESTART_SECONDS

#: AAC packets from these containers fit an MP4 as they are, and their timestamps never restart.
COPYABLE_FORMATS = {"mov", "matroska"}
SAMPLE_RATE, BITS_PER_SECOND = 48_000, 160_000
#: A decoder needs the packet before the first one that is heard, and none is longer than this.
PRIMING_SECONDS = 0.2
#: Timestamps are rounded, by Matroska to 1 ms. A step of more than this is a real gap or overlap.
SLACK_SAMPLES = SAMPLE_RATE // 50
#: Where the timestamps start anew, as in two recordings joined, the sound simply runs on, as the pictures do.
RESTART_SAMPLES, LEAP_SAMPLES = RESTART_SECONDS * SAMPLE_RATE, LEAP_SECONDS * SAMPLE_RATE
#: Some formats land after the time that is asked for.
SEEK_MARGIN_SECONDS = 2.0


@dataclass(frozen=True)
class Sound:
    """The sound of these cuts of a video, whose first frame has the timestamp `origin`. Slowed cuts are silent."""

    path: Path
    origin: float
    cuts: Sequence[Cut] = (Cut(),)

    def packets(self, output: OutputContainer) -> Generator[av.Packet, None, None]:
        """The packets of a new stream of `output`, which is added when the first is asked for. There may be none."""
        with open_container(self.path) as container:
            if (source := _first_track(container)) is None:
                return
            fits = source.codec_context.name == "aac" and COPYABLE_FORMATS & set(container.format.name.split(","))
            if fits and list(self.cuts) == [Cut()]:
                yield from self._copied(container, source, output.add_stream_from_template(source))
            else:
                stream = output.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=BITS_PER_SECOND)
                yield from self._encoded(source.index, stream)

    def peaks(self, count: int) -> np.ndarray:
        """(count,) float32: the loudest sample, from 0 to 1, in each equal slice of cuts that all have an end."""
        peaks, done = np.zeros(count, np.float32), 0
        total = sum(round(cut.seconds * SAMPLE_RATE) for cut in self.cuts)
        with open_container(self.path) as container:
            if (source := _first_track(container)) is None:
                return peaks
            index = source.index
        for samples in (samples for cut in self.cuts for samples in self._samples(index, cut)):
            np.maximum.at(peaks, (done + np.arange(samples.shape[1])) * count // total, np.abs(samples).max(0))
            done += samples.shape[1]
        return peaks

    def _copied(self, container: InputContainer, source: av.AudioStream, stream: av.AudioStream) -> Iterator[av.Packet]:
        tick = float(source.time_base or 1)
        shift, last = round(self.origin / tick), -PRIMING_SECONDS / tick
        for packet in _read(container, source):
            if packet.size and packet.pts is not None and packet.pts - shift > last:
                last = packet.pts = packet.dts = packet.pts - shift
                packet.stream = stream
                yield packet

    def _encoded(self, index: int, stream: av.AudioStream) -> Iterator[av.Packet]:
        done = 0
        for cut in self.cuts:
            for samples in self._samples(index, cut):
                frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "stereo")
                frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), done
                done += frame.samples
                yield from stream.encode(frame)
        yield from stream.encode(None)

    def _samples(self, index: int, cut: Cut) -> Iterator[np.ndarray]:
        """(2, n) float32 pieces that last exactly as long as the cut, with silence wherever the video has no sound."""
        wanted, done = round(cut.seconds * SAMPLE_RATE) if cut.end < math.inf else None, 0
        for position, samples in self._decoded(index, cut.start) if cut.slowdown == 1 else ():
            step = position - done
            if done and (abs(step) < SLACK_SAMPLES or not -RESTART_SAMPLES <= step <= LEAP_SAMPLES):
                step = 0
            for piece in (*_silence(step), samples[:, max(-step, 0) :]):
                piece = piece if wanted is None else piece[:, : wanted - done]
                if piece.size:
                    done += piece.shape[1]
                    yield piece
            if done == wanted:
                return
        yield from _silence((wanted or 0) - done)

    def _decoded(self, index: int, start: float) -> Iterator[tuple[int, np.ndarray]]:
        """The samples from a little before `start`, each piece with its position counted from `start`."""
        stamp, resampler = self.origin + start, av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        with open_container(self.path) as container:
            source = next(stream for stream in container.streams.audio if stream.index == index)
            if start > SEEK_MARGIN_SECONDS:
                with suppress(av.FFmpegError):  # Then the sound is read from its beginning.
                    container.seek(int((stamp - SEEK_MARGIN_SECONDS) * av.time_base))
            for packet in _read(container, source):
                with suppress(av.FFmpegError, ValueError):  # Damage, or a change of format, leaves a gap.
                    for frame in (part for decoded in source.decode(packet) for part in resampler.resample(decoded)):
                        yield round(((frame.time or 0.0) - stamp) * SAMPLE_RATE), frame.to_ndarray()


def _first_track(container: InputContainer) -> av.AudioStream | None:
    return next((stream for stream in container.streams.audio if stream.codec_context is not None), None)


def _read(container: InputContainer, source: av.AudioStream) -> Iterator[av.Packet]:
    with suppress(av.FFmpegError):  # A file that breaks off is heard as far as it goes.
        yield from container.demux(source)


def _silence(count: int) -> Iterator[np.ndarray]:
    second = np.zeros((2, SAMPLE_RATE if count > 0 else 0), np.float32)
    return (second[:, : count - done] for done in range(0, count, SAMPLE_RATE))
