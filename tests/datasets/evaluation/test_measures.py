import math

import numpy as np
import pytest

from lookalike.datasets.evaluation.measures import measure, precision_curve


def test_a_perfect_ranking():
    assert measure(np.arange(1, 21), 20) == (1, 0, 1, 1)


def test_precision_at_ten_cannot_be_full_in_a_small_class():
    assert measure(np.arange(1, 5), 4) == (1, 0, 1, 0.3)


def test_the_worst_ranking_finds_only_the_query():
    # K = 8, so three ranks count as 10: the mean rank is 31/4, and NMRR = (7.75 − 2.5) / (10 − 2.5).
    expected = (1 / 4, 0.7, (1 / 97 + 2 / 98 + 3 / 99) / 3, 0)
    assert measure(np.array([1, 98, 99, 100]), 4) == pytest.approx(expected)


def test_a_ranking_in_between():
    # K = 8: the ranks count as 1, 3, 8 and 10. Without the query they are 2, 7 and 10.
    expected = (2 / 4, (5.5 - 2.5) / 7.5, (1 / 2 + 2 / 7 + 3 / 10) / 3, 0.3)
    assert measure(np.array([1, 3, 8, 11]), 4) == pytest.approx(expected)


def test_beside_a_large_class_the_window_is_four_times_the_class():
    assert measure(np.array([1, 8]), 100).anmrr == pytest.approx((4.5 - 1.5) / (10 - 1.5))
    assert measure(np.array([1, 9]), 100).anmrr == pytest.approx((5.5 - 1.5) / (10 - 1.5))


def test_a_class_of_one_has_no_precision():
    assert measure(np.array([1]), 1) == pytest.approx((1, 0, math.nan, math.nan), nan_ok=True)


def test_the_curve_holds_the_precision_at_each_answer():
    assert precision_curve(np.array([1, 2, 5])).tolist() == [1] * 10 + [0.5] * 10
