import gzip

import numpy as np
import openpyxl
import pytest

import jingpac.io.formats
from jingpac import read_data

ROWS = [[row + 1, row % 3 * 1.5, "007" if row < 5 else "NA" if row < 9 else "fine", row % 4] for row in range(15)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_with_a_title_a_margin_and_a_repeated_name(tmp_path):
    table = [["Corks"], [], *([None, *row] for row in [["N", "size", "kind", "N"], [], *ROWS])]
    path = workbook(tmp_path / "a.xlsx", About=[["Measured in", 2020]], Data=table)
    data = read_data(path, "kind")
    assert data.feature_names == ["size", "N"]
    assert data.X.tolist() == [[row[1], row[3]] for row in ROWS]
    assert data.y.tolist() == [row[2] for row in ROWS]
    few = workbook(tmp_path / "b.xlsx", Data=table[:7])
    assert read_data(few, schema=data.schema).X.tolist() == data.X[:3].tolist()


def test_several_sheets_of_data_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", May=ROWS, June=[*ROWS[5:14], [1, None, "NA", 3]])
    with pytest.raises(ValueError, match="pick one of 'May', 'June' with --sheet"):
        read_data(path)
    assert len(read_data(path, sheet="May").X) == 15
    with pytest.raises(ValueError, match="sheet 'June', line 10: column 'x1' is empty"):
        read_data(path, sheet="June")


def test_a_stray_cell_far_away_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD900000"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="reaches to XFD900000"):
        read_data(tmp_path / "a.xlsx")


def test_labels_that_all_look_like_numbers_keep_their_spelling(write):
    assert read_data(write("a.csv", "a,b\n1,007\n2,08\n")).y.tolist() == ["007", "08"]
    assert read_data(write("a.ext.txt", "1 2 3 4 007\n1 2 3 4 08\n")).y.tolist() == ["007", "08"]


def test_a_repeated_name_that_training_did_not_have_is_refused(write):
    schema = read_data(write("a.csv", "size,kind\n1,a\n2,b\n")).schema
    with pytest.raises(ValueError, match="columns 1 and 2 are both named 'size'"):
        read_data(write("b.csv", "size,size\n1,2\n"), schema=schema)


def test_arrays_with_images_splits_and_several_targets(tmp_path):
    X, y = np.arange(24).reshape(4, 2, 3), np.arange(8).reshape(4, 2) / 2
    np.savez(tmp_path / "a.npz", X=X, y=y, split=["train", "test", "train", "train"])
    data = read_data(tmp_path / "a.npz", 1, split="train")
    assert (data.X[1].tolist(), data.y.tolist(), data.image_shape) == (list(range(12, 18)), [0.5, 2.5, 3.5], (2, 3))
    assert read_data(tmp_path / "a.npz").y.shape == (4, 2)
    np.savez(tmp_path / "b.npz", X=np.array([[print]]))
    with pytest.raises(ValueError, match=r"b\.npz: cannot read"):
        read_data(tmp_path / "b.npz")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"1," * 200_000 + b"1\n", "200,001 columns; the limit"),
        ("a.csv.gz", gzip.compress(b"1\n" * 21_000_000, 1), "21,000,000 rows; the limit"),
        ("a.xlsx", b"PK not a workbook", "cannot read the workbook"),
        ("a.npz", b"not arrays", "cannot read the arrays"),
    ],
    ids=range(4),
)
def test_what_is_too_large_or_damaged_is_refused(write, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_data(write(name, content))


def test_a_file_that_unpacks_past_the_limit_is_refused(write, monkeypatch):
    for module in (jingpac.io.formats, jingpac.io.limits):
        monkeypatch.setattr(module, "MOST_BYTES", 1 << 20)
    with pytest.raises(ValueError, match="more than 1 MiB unpacked"):
        read_data(write("a.csv.gz", gzip.compress(b"0" * (1 << 21))))


def test_the_cork_workbook_equals_the_clean_table(real_data):
    found, clean = read_data(real_data / "cork/CORK_STOPPERS.XLS", "C"), read_data(real_data / "cork/cork_stoppers.csv")
    assert (found.feature_names, found.y.tolist()) == (clean.feature_names, clean.y.tolist())
    assert found.X.shape == (150, 10)
    np.testing.assert_allclose(found.X, clean.X)


def test_every_real_file_reads(real_data):
    unread = "README.md", "Bigtest1_104.arff", "published_test_error.csv", "published_results.csv"
    files = [path for path in real_data.glob("*/*") if path.name not in unread and ".valid." not in path.name]
    assert len(files) > 50
    for path in files:
        data = read_data(path)
        assert len(data.X) == len(data.y) >= 25, path


def test_a_small_sheet_of_test_rows_is_not_passed_over(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx", train=ROWS * 10, test=[row[:-1] for row in ROWS[:3]], about=[["name", "unit", "kind"]] * 4
    )
    with pytest.raises(ValueError, match="pick one of 'train', 'test'"):
        read_data(path)
    assert len(read_data(path, sheet="Test").X) == 3
    assert len(read_data(workbook(tmp_path / "b.xlsx", data=ROWS * 10, about=[["name", "unit", "kind"]] * 4)).X) == 150
