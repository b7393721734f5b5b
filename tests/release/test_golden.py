"""A released version of a method gives the same rows and rankings for good, since stored rows mix with new ones."""

import platform

import golden
import numpy as np
import pytest
from samples import missing

from lookalike import UnavailableError

ROUNDING = 3e-3
"""A processor without AVX moves a value by up to 0.0014, and changes a code in a thousand."""
LEAST_COSINE, MODEL_ROUNDING = 0.995, 0.02
"""A model multiplies in 8 bits or in floats, whichever the processor does faster."""
IS_ARM, LEAST_COSINE_ON_ARM = platform.machine().lower() in ("aarch64", "arm64"), 0.98
"""There, OpenCV's bilinear resizing rounds a fifth of the pixels the other way."""


@pytest.mark.parametrize(
    "name", [pytest.param(each, marks=[pytest.mark.heavy] * (each in golden.WITH_MODEL)) for each in golden.NAMES]
)
def test_rows_and_rankings_are_those_that_were_released(name, tmp_path):
    released = np.load(golden.file_of(name))
    try:
        now = golden.measure(name, tmp_path)
    except UnavailableError as error:
        missing(str(error))
    is_rough = name in golden.WITH_MODEL or (IS_ARM and name.startswith("dense"))
    if is_rough:
        ours, theirs = (each["rows"] / np.linalg.norm(each["rows"], axis=1)[:, None] for each in (now, released))
        assert (ours * theirs).sum(axis=1).min() > (LEAST_COSINE_ON_ARM if IS_ARM else LEAST_COSINE)
    elif name.startswith("keypoints"):
        assert (now["rows"] == released["rows"]).mean() > 0.99
    else:
        np.testing.assert_allclose(now["rows"], released["rows"], rtol=0, atol=ROUNDING)
    tolerance = MODEL_ROUNDING if is_rough else ROUNDING
    np.testing.assert_allclose(now["scores"], released["scores"], rtol=0, atol=tolerance)
    assert now["scores"].argmax(axis=1).tolist() == released["scores"].argmax(axis=1).tolist()
