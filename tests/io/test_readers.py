import gzip
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jingpac import read_data

ONE = "8289280 7896702 7368824 1886417008 1\n"
BITS = "0110100110011001100111110110"
CSV = "width,colour,height,kind\n1.5,red,10,007\n2.25,blå,20,NA\n3,red,-5,007\n"
ARFF = """% A comment
@RELATION r
@attribute 'width' NUMERIC
@attribute colour {blå, 'red'}
@attribute "height" real
@attribute kind {007,NA}

@DATA
1.5,'red',10,007
% Another
2.25, blå, 20, NA
3,red,-5,007
"""


def test_extended_words_are_rows_of_pixels_from_the_top_left(write):
    data = read_data(write("a.txt", ONE + "65793 0 0 -2147483648 7\n65793 0 0 2147483648 7\n"))
    images = data.X.reshape(3, *data.image_shape)
    assert ["".join(".#"[bit] for bit in row) for row in images[0, :4]] == [
        "........",
        "..#####.",
        ".######.",
        ".######.",
    ]
    assert np.argwhere(images[1]).tolist() == np.argwhere(images[2]).tolist() == [[0, 0], [1, 0], [2, 0], [12, 7]]
    assert data.y.tolist() == [1, 7, 7]


@pytest.mark.parametrize("line", [BITS + "A", BITS + " A", " ".join(BITS + "A"), "\t".join(BITS + "A") + " \r"])
def test_reduced_lines_with_or_without_spaces(write, line):
    data = read_data(write("a.txt", f"{line}\n\n{line}\n"))
    assert data.X.tolist() == [list(map(int, BITS))] * 2
    assert (data.y.tolist(), data.image_shape) == (["A", "A"], (7, 4))


@pytest.mark.parametrize("line", [BITS, " ".join(BITS), ONE[:-3]])
def test_the_symbol_may_be_missing(write, line):
    assert read_data(write("a.txt", f"{line}\n{line}\n")).y is None


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", CSV),
        ("bom.csv", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("windows.csv", CSV.encode("cp1252")),
        ("unicode.txt", CSV.replace(",", "\t").encode("utf-16")),
        ("european.csv", CSV.replace(",", ";").replace(".", ",")),
        ("titled.csv", "Corks, March\n\n" + CSV),
        ("padded.csv", "Corks,,,,\n" + CSV.replace("\n", ",\n,,,,\n")),
        ("spaced.csv", CSV.replace(",", " , ")),
        ("columns.dat", CSV.replace(",", "   ")),
        ("packed.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
        ("weka.arff", ARFF),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_table_reads_the_same_however_it_was_saved(write, name, content):
    data = read_data(write(name, content))
    assert data.feature_names == ["width", "colour=blå", "colour=red", "height"]
    assert data.X.tolist() == [[1.5, 0, 1, 10], [2.25, 1, 0, 20], [3, 0, 1, -5]]
    assert data.y.tolist() == ["007", "NA", "007"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "line 1: the file is empty"),
        ("a.txt", ONE * 2 + "\n1 2 3\n", "line 4: 3 fields"),
        ("a.txt", ONE * 2 + ONE[:-3], "line 3: one field fewer"),
        ("a.txt", ONE + "16777216 0 0 0 1\n" + ONE, "line 2: word 1, 16777216, has a bit outside"),
        ("a.txt", ONE + ONE.replace("82", "x2"), "line 2: 'x289280' is not"),
        ("a.txt", f"{BITS}5\n2{BITS[1:]}5\n", "line 2: bit 1 is '2'"),
        ("a.txt", f"{BITS}5\n{BITS}05\n{BITS}5\n", "line 2: 30 characters"),
        ("a.txt", f"{BITS}5\n{BITS[1:]}1\n{BITS}5\n", "line 2: one field fewer"),
        ("a.csv", CSV + "\n1,red\n", "line 6: 2 fields, but the header has 4"),
        ("a.csv", CSV + "1,red,2,3,4\n", "line 5: 5 fields, but the header has 4"),
        ("a.csv", CSV.replace("20", ""), "line 3: column 'height' is empty"),
        ("a.csv", CSV.replace("NA", ""), "line 3: column 'kind' is empty"),
        ("a.csv", CSV.replace("20", "n/a"), "line 3: 'n/a' in column 'height'"),
        ("a.csv", 'a,b\n"1,234",x\n"2,500",y\n', "line 2: '1,234' in column 'a'"),
        ("a.csv", "a,b\n", "line 1: a header, but no rows"),
        ("a.arff", ARFF + "1,green,2,NA\n", "line 13: 'green' in column 'colour'"),
        ("a.arff", ARFF + "?,red,2,NA\n", "line 13: '?' in column 'width'"),
    ],
    ids=lambda value: value if value.startswith("line") else "",
)
def test_a_fault_is_named_with_its_file_and_line(write, name, content, message):
    with pytest.raises(ValueError, match=re.escape(f"{name}, {message}")):
        read_data(write(name, content))


def test_a_table_of_four_small_integers_is_not_taken_for_images(write):
    assert read_data(write("a.txt", "1 2 3 4 0\n5 6 7 9 1\n")).X.shape == (2, 4)


def test_columns_that_only_number_or_name_the_rows_are_left_out(write):
    rows = "".join(f"{row + 1},cork {row},{row % 3},{row // 10}\n" for row in range(20))
    data = read_data(write("a.csv", "id,name,holes,grade\n" + rows))
    assert data.feature_names == ["holes"]
    assert sum("left out" in note for note in data.notes) == 2


def test_the_note_says_which_of_two_columns_with_one_name_is_left_out(write):
    rows = "".join(f"{row + 1},{row % 3},{row // 10}\n" for row in range(20))
    data = read_data(write("a.csv", "N,N,grade\n" + rows))
    assert data.feature_names == ["N"]
    assert "the first column 'N' only numbers or names the rows, and is left out" in data.notes


def test_a_target_asked_for_by_name_needs_a_header(write):
    with pytest.raises(ValueError, match="the file has no header"):
        read_data(write("a.csv", "1,2,0\n3,4,1\n"), target="grade")


def test_a_misspelt_target_gets_a_suggestion_where_the_format_names_the_columns(write):
    with pytest.raises(ValueError, match="did you mean 'symbol'"):
        read_data(write("a.ext.txt", "1 2 3 4 A\n5 6 7 8 B\n"), target="symbl")


def test_a_schema_matches_columns_by_name_or_else_by_position(write):
    schema = read_data(write("a.csv", CSV)).schema
    for content in ("HEIGHT,extra,Colour,width\n7,,red,2\n", "2,red,7\n", "2,red,7,NA\n"):
        assert read_data(write("b.csv", content), schema=schema).X.tolist() == [[2, 0, 1, 7]]
    with pytest.raises(ValueError, match="no column 'height'"):
        read_data(write("b.csv", "width,colour,kind\n2,red,NA\n"), schema=schema)


@given(
    st.sampled_from([("a.csv", CSV), ("a.arff", ARFF), ("a.txt", ONE * 3), ("a.txt", f"{BITS}1\n" * 3)]),
    st.lists(
        st.tuples(st.integers(0, 200), st.integers(0, 9), st.text("01,;\"' \n\t-.{}%@e\\", max_size=4)), max_size=4
    ),
)
def test_a_damaged_file_gives_a_table_or_an_error_that_names_it(write, sample, edits):
    name, text = sample
    for start, length, new in edits:
        text = text[:start] + new + text[start + length :]
    try:
        data = read_data(write(name, text))
    except ValueError as error:
        assert name in str(error)  # noqa: PT017
    else:
        assert np.isfinite(data.X).all()
        assert data.y is None or len(data.y) == len(data.X)


def test_the_parma_arff_files(real_data):
    with pytest.raises(ValueError, match="line 4499: 106 fields, but the header declares 105"):
        read_data(real_data / "parma/Bigtest1_104.arff")
    arff, extended = (read_data(real_data / "parma" / name) for name in ("Bigtest2_104.arff", "test.ext.txt"))
    np.testing.assert_array_equal(arff.X, extended.X)
    np.testing.assert_array_equal(arff.y, extended.y)
