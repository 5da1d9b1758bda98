from tests.live.rig import rigged


def test_a_lag_that_rises_and_falls_is_told_once(tmp_path):
    with rigged(tmp_path / "game.jsonl", []) as rig:
        told = []
        for lag in (2.5, 3.5, 2.5, 3.5, 0.5, 2.5):
            rig.camera.now = lag
            told.append("late" in rig.state["problems"])
    assert told == [False, True, True, True, False, False]
