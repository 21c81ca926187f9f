import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppocr6.errors import InputError, OptionError
from ppocr6.options import Limits, ReadOptions


@pytest.mark.parametrize(
    ("pages", "numbers"),
    [
        (None, list(range(1, 13))),
        ("1-3,7,10-", [1, 2, 3, 7, 10, 11, 12]),
        (" 7 , 2 – 3 ", [2, 3, 7]),
        ("1-5,2-3,5", [1, 2, 3, 4, 5]),
        ("11-99", [11, 12]),
        (4, [4]),
        ([3, 1, 3], [1, 3]),
        (np.array([2, 5]), [2, 5]),
        (range(11, 10**15), [11, 12]),
        (range(1, 6, 2), [1, 3, 5]),
    ],
)
def test_pages_are_selected_in_order_and_once(pages, numbers):
    assert ReadOptions(pages=pages).select_pages(12) == numbers


@given(st.lists(st.tuples(st.integers(1, 20), st.integers(0, 9)), min_size=1))
def test_ranges_select_their_union(ranges):
    text = ",".join(f"{first}-{first + more}" for first, more in ranges)
    union = {page for first, more in ranges for page in range(first, first + more + 1)}
    assert ReadOptions(pages=text).select_pages(20) == sorted(p for p in union if p <= 20)


def test_an_iterator_of_pages_serves_more_than_one_file():
    options = dataclasses.replace(ReadOptions(pages=iter([2, 1])), force_ocr=True)
    assert options.select_pages(3) == options.select_pages(2) == [1, 2]


def test_a_page_past_the_end_is_an_error():
    with pytest.raises(InputError, match="no page 7; the last page is 3"):
        ReadOptions(pages="1,7-").select_pages(3)


@pytest.mark.parametrize(
    "pages", ["", "0", "3-1", "-1", "1;2", "1 2", "1,,2", "two", [], [0], [-1], [1.5], True, b"1"]
)
def test_wrong_pages_are_refused_at_once(pages):
    with pytest.raises(OptionError, match="page"):
        ReadOptions(pages=pages)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("dpi", dpi) for dpi in (0, -72, float("nan"), float("inf"), "300")],
        *[("min_confidence", least) for least in (-0.1, 50, float("nan"), None)],
        ("allowed", ""),
        ("password", 1234),
    ],
)
def test_wrong_options_are_named(name, value):
    with pytest.raises(OptionError, match=name):
        ReadOptions(**{name: value})


@pytest.mark.parametrize("name", ["max_pixels", "max_bytes", "max_pages"])
@pytest.mark.parametrize("value", [0, -1, None, "9"])
def test_wrong_limits_are_named(name, value):
    with pytest.raises(OptionError, match=name):
        Limits(**{name: value})


def test_the_password_stays_out_of_logs():
    assert "lantern" not in repr(ReadOptions(password="lantern"))
