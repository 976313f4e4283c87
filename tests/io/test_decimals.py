import lzf
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr.io.depth.decimals import parse_numbers
from fsr.io.depth.lzf import decompress

NAN = np.nan


@pytest.mark.parametrize("form", ["%d", "%+.3f", "%.30f", "%g", "%.8g", "%.18e", "%E", "%r"])
def test_the_same_bits_as_python_parses(form):
    rng = np.random.default_rng(0)
    words = [form % v for v in (rng.normal(size=5000) * 10 ** rng.uniform(-12, 12, 5000)).tolist()]
    expected = np.array([*map(float, words)], np.float32)
    assert parse_numbers(" ".join(words).encode()).values.tobytes() == expected.tobytes()


def test_short_forms_and_missing_values():
    text = b"2. .5 0e999 1e-999 NA -nan(ind) .Nan -.Inf Infinity 1.#QNAN -1.#IND00"
    np.testing.assert_array_equal(parse_numbers(text).values, [2, 0.5, 0, 0, *[NAN] * 7])


def test_cells():
    numbers = parse_numbers(b';"1,5" ; \r\n3;;4', separator=b";", points=b",", ignored=b'"')
    np.testing.assert_array_equal(numbers.values, [NAN, 1.5, NAN, 3, NAN, 4])
    assert (numbers.row_ends.tolist(), numbers.empty_cells) == ([3, 6], 3)


@pytest.mark.parametrize("word", ["-", ".", "1e", "1e+", "1.2.3", "12mm", "1-2", "name", "#", "ż"])
def test_what_is_no_number_is_quoted(word):
    with pytest.raises(ValueError) as error:
        parse_numbers(f"1 {word}\n2".encode())
    assert repr(word) in str(error.value)


def test_a_cell_holds_one_number():
    with pytest.raises(ValueError, match="'234;5'"):
        parse_numbers(b"1 234;5", separator=b";")


@given(st.lists(st.sampled_from([b"a", b"bc", bytes(300), bytes(range(99))]), min_size=1))
def test_lzf_gives_what_liblzf_packed_and_refuses_less(parts):
    content = b"".join(parts)
    packed = lzf.compress(content, 2 * len(content) + 9)
    assert decompress(packed, len(content)).tobytes() == content
    for damaged, size in (packed[:-1], len(content)), (packed, len(content) - 1), (b"\x20\x05", 3):
        with pytest.raises(ValueError, match="decompressed"):
            decompress(damaged, size)
