"""Carry a video's sound into an MP4: untouched where that plays everywhere, otherwise cut to the sample, as AAC."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from av.container import InputContainer, OutputContainer

from referee.media.audio import unbroken
from referee.media.cuts import Cut
from referee.media.files.container import open_container, sound_stream
from referee.media.files.game_video import Video

#: AAC packets from these containers fit an MP4 as they are, and their timestamps never restart.
COPYABLE_FORMATS = {"mov", "matroska"}
SAMPLE_RATE, BITS_PER_SECOND = 48_000, 160_000
#: A decoder needs the packet before the first one that is heard, and none is longer than this.
PRIMING_SECONDS = 0.2


@dataclass(frozen=True)
class Sound:
    """The sound of these cuts of a video. Slowed cuts are silent."""

    video: Video
    cuts: Sequence[Cut] = (Cut(),)

    def packets(self, output: OutputContainer) -> Generator[av.Packet, None, None]:
        """The packets of a new stream of `output`, which is added when the first is asked for. There may be none."""
        if not self.video.has_sound:
            return
        if self.video.as_filmed and list(self.cuts) == [Cut()]:
            with open_container(self.video.path) as container:
                source, formats = sound_stream(container), container.format.name.split(",")
                if source and source.codec_context.name == "aac" and COPYABLE_FORMATS.intersection(formats):
                    yield from self._copied(container, source, output.add_stream_from_template(source))
                    return
        yield from self._encoded(output.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=BITS_PER_SECOND))

    def peaks(self, count: int) -> np.ndarray:
        """(count,) float32: the loudest sample, from 0 to 1, in each equal slice of cuts that all have an end."""
        peaks, done = np.zeros(count, np.float32), 0
        total = sum(round(cut.seconds * SAMPLE_RATE) for cut in self.cuts)
        for samples in self._samples():
            np.maximum.at(peaks, (done + np.arange(len(samples))) * count // total, np.abs(samples).max(1))
            done += len(samples)
        return peaks

    def _copied(self, container: InputContainer, source: av.AudioStream, stream: av.AudioStream) -> Iterator[av.Packet]:
        tick = float(source.time_base or 1)
        shift, last = round(self.video.files[0].origin / tick), -PRIMING_SECONDS / tick
        with suppress(av.FFmpegError):  # A file that breaks off is heard as far as it goes.
            for packet in container.demux(source):
                if packet.size and packet.pts is not None and packet.pts - shift > last:
                    last = packet.pts = packet.dts = packet.pts - shift
                    packet.stream = stream
                    yield packet

    def _encoded(self, stream: av.AudioStream) -> Iterator[av.Packet]:
        done = 0
        for samples in self._samples():
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.T), "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), done
            done += frame.samples
            yield from stream.encode(frame)
        yield from stream.encode(None)

    def _samples(self) -> Iterator[np.ndarray]:
        """(n, 2) float32 pieces that last exactly as long as the cuts."""
        for cut in self.cuts:
            blocks = self.video.sound(cut.start, cut.end, stereo=True) if cut.slowdown == 1 else ()
            yield from unbroken(blocks, SAMPLE_RATE, cut.start, cut.start + cut.seconds, stereo=True)
