"""The first cases of the fuzzing recipe."""

import pytest

from calibration.evaluation.fuzz import TARGETS, attempt

CASES = 60


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused_with_a_message(tmp_path, name):
    assert {attempt(name, seed, tmp_path / "input") for seed in range(CASES)} == {"read", "refused"}
