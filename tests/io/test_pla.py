import pytest
from hypothesis import given
from hypothesis import strategies as st

from jingpac import read_data

PLA = "# majority\n.i 3\n.o 1\n.ilb a b c\n.ob out\n.p 3\n11- 1\n1-1 1\n-11 1\n.e\n"


def test_a_cover_of_the_ones_gives_the_whole_truth_table(write):
    data = read_data(write("a.pla", PLA))
    assert (data.feature_names, len(data.X)) == (["a", "b", "c"], 8)
    assert data.y.tolist() == (data.X.sum(axis=1) >= 2).tolist()


def test_type_fr_gives_only_the_listed_points(write):
    data = read_data(write("a.txt", ".i 3\n.o 1\n.type fr\n0-- 1\n1 0 1 | 0\n111 -\n"))
    assert sorted(zip(data.X.tolist(), data.y, strict=True)) == [
        *(([0, b, c], 1) for b in (0, 1) for c in (0, 1)),
        ([1, 0, 1], 0),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLA.replace("1-1", "1-"), "line 8: expected 3 inputs"),
        (PLA.replace("-11 1\n", ""), "line 8: 2 cubes, but .p declares 3"),
        (PLA.replace(".o 1", ".o 2"), "line 3: 2 outputs"),
        (".i 99\n.type fr\n" + "-" * 99 + " 1\n", "too many points"),
    ],
    ids=range(4),
)
def test_a_fault_is_named(write, text, message):
    with pytest.raises(ValueError, match=message):
        read_data(write("a.pla", text))


@given(st.lists(st.tuples(st.integers(0, 70), st.integers(0, 9), st.text("01-~.iop \n#9", max_size=4)), max_size=4))
def test_a_damaged_file_gives_bits_or_an_error_that_names_it(write, edits):
    text = PLA
    for start, length, new in edits:
        text = text[:start] + new + text[start + length :]
    try:
        data = read_data(write("a.pla", text))
    except ValueError as error:
        assert "a.pla" in str(error)  # noqa: PT017
    else:
        assert data.X.max() <= 1


def test_a_contest_file(real_data):
    data = read_data(real_data / "iwls2020/ex74.test.pla.gz")
    assert data.X.shape == (6400, 16)
    assert len(set((data.X.sum(axis=1) + data.y) % 2)) == 1  # It is parity.
