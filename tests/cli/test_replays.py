import json
import sys
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image

from referee.app.sample import SAMPLE, SAMPLE_PLAYERS
from referee.cli import main
from referee.media import Video, VideoWriter
from referee.record import encode_card
from referee.replay.colours import MUTED
from referee.replay.dispute import timeline
from referee.replay.video import FrameRenderer
from tests.media.clips import BITS
from tests.replay.beeps import BEEPS, beeps_in, write_beeping
from tests.replay.games import CARD, SHOUTED
from tests.voice.files import dubbed
from tests.voice.speech import RATE, recital, room, saved, shout

TRUTH = json.loads((Path(__file__).parents[2] / "sample_videos" / "game.json").read_text(encoding="utf-8"))["rounds"]
#: A phone's frames: 50 ms apart at first, and then 100 ms.
TIMES = [index / 20 for index in range(30)] + [index / 10 for index in range(15, 30)]
HEADER = {"type": "game", "players": ["Chloé", "<b>x</b>"]}
VIEW = {"px_per_mm": 0.2, "figures": {"bottle": [48, 32]}, "hands": [["Chloé", 40, 30]]}
GAME = [
    {"type": "view", "at": 0.2, "evidence": VIEW},
    {"type": "card", "at": 0.2, "card": encode_card(CARD)},
    {"type": "grab", "at": 0.6, "player": "Chloé", "figure": "bottle", "evidence": {"rivals": {"<b>x</b>": 0.73}}},
    {"type": "card", "at": 1.8, "card": encode_card(CARD)},
    {"type": "grab", "at": 2.2, "player": "<b>x</b>", "figure": "bottle", "evidence": {"rivals": {"Chloé": 2.28}}},
]


def write_record(*lines, header=HEADER):
    Path("game.jsonl").write_text("".join(json.dumps(line) + "\n" for line in (header, *lines)))


@pytest.fixture
def referee(tmp_path, monkeypatch, capsys):
    """Runs the command line in a folder that holds game.mp4 and game.jsonl."""
    monkeypatch.chdir(tmp_path)
    write_beeping(tmp_path / "game.mp4", times=TIMES)
    write_record(*GAME)

    def run(line, *more):
        monkeypatch.setattr(sys, "argv", ["referee", *line.split(), *map(str, more)])
        with pytest.raises(SystemExit) as stop:
            main()
        return SimpleNamespace(status=stop.value.code, **capsys.readouterr()._asdict())

    return run


def shown(path):
    """The time of each frame, and the number of the frame of game.mp4 that its top edge shows."""
    with Video(path) as video:
        edges = [(f.time, f.crop((0, 0, f.size_wh[0], 4), (BITS, 1))[0, :, 1]) for f in video.frames()]
    return [time for time, _ in edges], [int((edge > 128) @ 2 ** np.arange(BITS)) for _, edge in edges]


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_replay_keeps_every_frame_its_time_and_the_sound(referee):
    assert referee("replay game.mp4 --record game.jsonl -o out.mp4 --subtitles out.vtt").status == 0
    times, numbers = shown("out.mp4")
    assert (times, numbers) == (pytest.approx(TIMES, abs=1e-3), list(range(len(TIMES))))
    assert beeps_in("out.mp4") == pytest.approx(BEEPS, abs=0.01)
    with av.open("out.mp4") as container:
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]
    assert "Score: Chloé 1, &lt;b&gt;x&lt;/b&gt; 1" in Path("out.vtt").read_text(encoding="utf-8")


def test_chosen_rounds_come_with_their_own_sound(referee):
    assert referee("replay game.mp4 --record game.jsonl -o out.mp4 --rounds 2").status == 0
    assert shown("out.mp4")[1] == list(range(TIMES.index(1.8), len(TIMES)))
    assert beeps_in("out.mp4") == pytest.approx([2.5 - 1.8], abs=0.01)


def test_highlights_show_the_flip_then_the_closest_finish_slowly_and_then_the_verdict(referee):
    write_record(*GAME[1:])  # With no places to zoom in on, the frames keep their numbers.
    assert referee("replay game.mp4 --record game.jsonl -o out.mp4 --closest 1").status == 0
    times, numbers = shown("out.mp4")
    assert [TIMES[number] for number in numbers] == [1.8, 1.9, *(tenths / 10 for tenths in range(20, 26)), 2.2, 2.2]
    assert np.diff(times)[[0, 3, -1]] == pytest.approx([0.1, 0.5, 2.5], abs=0.08)


@pytest.mark.parametrize(
    ("which", "name", "number", "margin"),
    [
        ("--round 1", "round-1", 1, {"seconds": 0.13, "uncertainty": 0.05, "clear": True}),
        ("--at 0:02.1", "at-0m02.1s", 2, {"seconds": 0.08, "uncertainty": 0.1, "clear": False}),
    ],
)
def test_a_dispute_measures_by_the_frames_of_that_moment(referee, which, name, number, margin):
    said = json.loads(referee(f"dispute game.mp4 {which} --record game.jsonl -o new/folder --json").out)
    assert (said["number"], said["winner"]) == (number, HEADER["players"][number - 1])
    assert said["margin"].items() >= margin.items()
    assert sorted(path.name for path in Path("new/folder").iterdir()) == [f"{name}.mp4", f"{name}.png"]
    with Image.open(said["sheet"]) as sheet, Video(said["clip"]) as clip:
        assert sheet.width == 1080 < sheet.height
        assert np.diff([frame.time for frame in clip.frames()])[-4] == pytest.approx(5 * margin["uncertainty"])


def test_a_shout_is_shown_with_its_waveform_heard_in_the_clip_and_subtitled(referee):
    shout = {"type": "shout", "at": BEEPS[0], "player": "Chloé", "figure": "book"}
    write_record(GAME[1] | {"card": encode_card(SHOUTED)}, shout, header=HEADER | {"variant": 2})
    said = json.loads(referee("dispute game.mp4 --round 1 --record game.jsonl -o . --json").out)
    assert beeps_in(said["clip"]) == pytest.approx(BEEPS[:1], abs=0.01)
    with Image.open(said["sheet"]) as sheet:
        tall = (np.abs(np.asarray(sheet, int)[-400:] - MUTED).max(2) < 8).sum(0) > timeline.SOUND_LANE / 2
    # The lane shows 0.8 s from 0.2 s before the beep, which lasts 0.1 s.
    left, right = (np.flatnonzero(tall)[[0, -1]] - 36 - timeline.NAME_WIDTH) / (1008 - timeline.NAME_WIDTH) * 0.8
    assert (left, right) == pytest.approx((0.2, 0.3), abs=0.015)
    assert referee("replay game.mp4 --record game.jsonl -o out.mp4 --subtitles out.vtt").status == 0
    assert 'Chloé shouted "book" ✓' in Path("out.vtt").read_text(encoding="utf-8")


WRITING = ["dispute game.mp4 --round 1 -o out", "replay game.mp4 --rounds 1 -o out.mp4 --subtitles out.vtt"]


@pytest.mark.parametrize("line", WRITING)
def test_an_interrupted_run_leaves_the_old_files_and_no_other(referee, monkeypatch, line):
    assert referee(f"{line} --record game.jsonl").status == 0
    before, draw = files(), FrameRenderer.draw

    def interrupted(screen, frame, *more):
        if frame.time > 0.7:
            raise KeyboardInterrupt
        return draw(screen, frame, *more)

    monkeypatch.setattr(FrameRenderer, "draw", interrupted)
    assert (referee(f"{line} --record game.jsonl --overwrite").status, files()) == (130, before)


@pytest.mark.parametrize("line", WRITING)
def test_an_unwritable_folder_is_refused_before_any_judging(referee, monkeypatch, line):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "touch", refuse)  # A folder's mode would not stop root.
    result = referee(line)
    assert result.status == 2
    assert "cannot be written (Permission denied)" in result.err


@pytest.mark.parametrize(
    "lines",
    [
        [{"type": "card", "at": 1, "card": None}],
        [GAME[1], {"type": "shout", "at": 1, "player": "Chloé", "figure": "book"}, {"type": "void", "at": 0.2}],
        [line | {"evidence": {"corners": [[0, 0]] * 4, "place": "here", "hands": 3, "rivals": []}} for line in GAME],
        [line | {"evidence": {"place": [9e4, -9e4], "read_at": 9e4, "px_per_mm": 50}} for line in GAME],
    ],
)
def test_sparse_and_malformed_records_are_shown(referee, lines):
    write_record(*lines)
    assert referee("dispute game.mp4 --at 0.5 --record game.jsonl -o .").status == 0
    assert referee("replay game.mp4 --record game.jsonl -o out.mp4").status == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dispute game.mp4 -o out --round 3", "no round 3. Choose one from 1 to 2"),
        ("dispute game.mp4 -o out", "shows 2 rounds. Say which"),
        ("dispute game.mp4 -o out --round 1 --at 1", "only one"),
        ("dispute game.mp4 -o out --at 1:23", "ends at 0:03"),
        ("dispute game.mp4 -o out --at soon", "not a time"),
        ("dispute game.mp4 -o game.mp4 --round 1", "is a file"),
        ("dispute game.mp4 -o game.mp4/out --round 1", "cannot be made"),
        ("dispute game.mp4 -o . --round 2", "already exists"),
        ("dispute round-2.mp4 -o . --round 2 --overwrite", "the input itself"),
        ("replay game.mp4 -o round-2.mp4", "--overwrite"),
        ("replay game.mp4 -o game.mp4 --overwrite", "the input itself"),
        ("replay game.mp4 -o out.mp4 --subtitles game.jsonl --overwrite", "the input itself"),
        ("replay game.mp4 -o out.mp4 --subtitles out.mp4", "twice"),
        ("replay game.mp4 -o out.webm", "End the name with .mp4"),
        ("replay game.mp4 -o missing/out.mp4", "does not exist"),
        (f"replay game.mp4 -o {'long' * 99}.mp4", "cannot be written"),
        ("replay game.mp4 -o out.mp4 --rounds 2-5", "no round 3"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_no_file(referee, line, message):
    Path("round-2.mp4").write_text("precious")
    before = files()
    result = referee(f"{line} --record game.jsonl")
    assert (result.status, result.out, files()) == (2, "", before)
    assert message in result.err


@pytest.mark.parametrize("line", WRITING)
@pytest.mark.parametrize(
    ("video", "at", "message"), [({"size": 1}, 1, "wrong video"), ({}, 60, "record belongs to this video")]
)
def test_the_record_of_another_video_is_refused(referee, line, video, at, message):
    write_record(GAME[1] | {"at": at}, header=HEADER | {"video": {"path": "game.mp4"} | video})
    result = referee(f"{line} --record game.jsonl")
    assert (result.status, len(files())) == (2, 2)
    assert message in result.err


def test_a_dispute_in_the_middle_of_the_sample_game_claims_no_scores(referee):
    truth = TRUTH[2]
    result = referee(f"dispute --at {truth['revealed_at'] + 1} --players {SAMPLE_PLAYERS} -o out --json", SAMPLE)
    said = json.loads(result.out)
    assert (said["answer"], said["winner"], said["faults"]) == (truth["answer"], truth["winner"], truth["faults"])
    assert (said["number"], said["scores"], said["payments"]) == (None, None, None)


def test_five_seconds_of_one_round_need_no_names(referee):
    truth = TRUTH[0]
    with Video(SAMPLE) as video, VideoWriter("clip.mp4", video.size_wh, crf=16, preset="ultrafast") as writer:
        for frame in video.frames(truth["revealed_at"] - 1.5, truth["revealed_at"] + 3.5):
            writer.write(frame.picture(), frame.time)
    said = json.loads(referee("dispute clip.mp4 -o out --json").out)
    seat = dict(player.split("@") for player in SAMPLE_PLAYERS.split(","))[truth["winner"]]
    assert (said["number"], said["answer"], said["winner"]) == (1, truth["answer"], f"{seat} o'clock")


def test_a_dispute_hears_the_voices_that_it_is_given(referee):
    """Ben shouts the first card's answer, Ana grabs it, and Chloé has given no sample."""
    first = TRUTH[0]
    sound = room(5, (first["attempts"][0]["at"] - 0.2, shout("Ben", first["answer"])))
    dubbed(Path("clip.mp4"), SAMPLE, sound[: 5 * RATE], seconds=5)
    voices = [f"--voice={name}={saved(Path(f'{name}.wav'), recital(name))}" for name in ("Ana", "Ben")]
    result = referee(f"dispute clip.mp4 --players {SAMPLE_PLAYERS} --variant 2 --language fr -o out --json", *voices)
    said = json.loads(result.out)
    assert (said["winner"], said["faults"]) == ("Ben", ["Ana"])


def test_a_replay_reads_its_voices_unless_it_has_a_record(referee):
    line = "replay game.mp4 --players Ana@6,Ben@12 --variant 2 --voice Ana=absent.wav -o out.mp4"
    assert "absent.wav does not exist" in referee(line).err
    assert "--voice is not used" in referee(f"{line} --record game.jsonl --rounds 1").err
