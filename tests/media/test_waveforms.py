import av
import numpy as np
import pytest

from referee.media.files.audio_reader import read_track

RATE = 8000


@pytest.mark.parametrize(("levels", "heard"), [((0, 0.2), 0.2), ((0.1, 0.2), 0.1), ((0, 0, 0.3), 0.3), ((0, 0), 0)])
def test_the_first_track_that_is_not_silent_is_heard(tmp_path, levels, heard):
    with av.open(str(path := tmp_path / "tracks.mkv"), "w") as container:
        streams = [container.add_stream("pcm_s16le", RATE, layout="mono") for _ in levels]
        for second in range(3):
            for stream, level in zip(streams, levels, strict=True):
                sounding = second > 0 or stream is not streams[0]
                tone = (sounding * level * np.sin(np.arange(RATE)))[None].astype(np.float32)
                frame = av.AudioFrame.from_ndarray(tone, "flt", "mono")
                frame.sample_rate, frame.pts = RATE, second * RATE
                container.mux(stream.encode(frame))
    assert max(block.samples.max() for block in read_track(path)) == pytest.approx(heard, abs=0.001)
