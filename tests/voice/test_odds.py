import numpy as np
import pytest

from calibration.fitting.voice_odds import fitted


def test_the_recipe_finds_the_weights_that_made_the_choices():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((1500, 4, 2)) * [20, 0.1]
    chosen = (values @ [0.07, -16] + rng.gumbel(size=(1500, 4))).argmax(axis=1)
    choices = [(own, np.arange(4) == right) for own, right in zip(values, chosen, strict=True)]
    assert fitted(choices) == pytest.approx([0.07, -16], rel=0.1)
