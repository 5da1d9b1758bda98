import pytest

from referee.live import health as workload

FRAME_S = 1 / 30


@pytest.fixture
def play(monkeypatch):
    """Works on frames and waits for them by a clock of its own. Returns how far behind the last one was."""
    clock, load = [0.0], workload.Workload()
    monkeypatch.setattr(workload, "monotonic", lambda: clock[0])

    def play(frames, work_s, wait_s=0):
        for _ in range(frames):
            load.rest()
            clock[0] += wait_s
            behind_s = load.work(FRAME_S)
            clock[0] += work_s
        return behind_s, load.overloaded

    return play


def test_a_stalled_network_does_not_make_the_computer_seem_slow(play):
    play(1, 0.01, wait_s=3)
    assert play(90, 0.01) == (0, False)


def test_a_slow_computer_falls_behind_by_its_extra_work_and_is_soon_said_to_be_slow(play):
    behind_s, slow = play(31, 2 * FRAME_S)
    assert behind_s == pytest.approx(1 - workload.PROMPT_S)
    assert not slow
    assert play(90, 2 * FRAME_S)[1]


def test_one_long_halt_is_made_up(play):
    play(1, 60)
    assert play(150, 0.01)[0] == 0
