"""Tables as programs and people really write them."""

import re

import numpy as np
import pandas as pd
import pytest

from jingpac import PerceptronClassifier, read_data
from jingpac.io import read_blocks, records
from jingpac.io.fitting import fit_to_data, targets_for
from jingpac.nn import BackpropRegressor
from jingpac.scores import Scores

FRAME = pd.DataFrame({"w": np.arange(20) % 5 + 0.5, "h": np.arange(20) % 3 + 0.25, "kind": ["a"] * 10 + ["b"] * 10})
PLAIN = FRAME.to_csv(index=False)


def lines(template, n=20):
    return "".join(template.format(row=row, five=row % 5, two=row % 2, kind="ab"[row % 2]) + "\n" for row in range(n))


SAME = {
    "an index with gaps": FRAME.set_axis(np.arange(20) ** 2).to_csv(),
    "an index that starts again": FRAME.set_axis(np.arange(20) % 10).to_csv(),
    "an index saved twice": FRAME.rename_axis("Unnamed: 0").reset_index().to_csv(),
    "ids with gaps": FRAME.set_axis(842302 + np.arange(20) ** 2).rename_axis("PassengerId").to_csv(),
    "ids at the end": FRAME.assign(id=range(20)).to_csv(index=False),
    "names, one twice": FRAME.set_axis([f"cork {max(1, row)}" for row in range(20)]).rename_axis("name").to_csv(),
    "dates": FRAME.set_axis([f"{day + 1:02}.01.2024" for day in range(20)]).rename_axis("day").to_csv(),
    "an empty last column": FRAME.assign(notes="").to_csv(index=False),
    "R's write.table": FRAME.set_axis(list(map(str, range(1, 21)))).to_csv(sep=" ", quoting=2, index_label=False),
    "numpy's header": "# " + PLAIN,
    "spaces and decimal commas": FRAME.to_csv(index=False, sep=" ", decimal=","),
    "a doubled tab": FRAME.to_csv(index=False, sep="\t").replace("\tb", "\t\tb", 1),
    "no-break spaces": FRAME.to_csv(index=False, sep="\xa0"),
    "uneven padding": PLAIN.replace("b\n", "b,,\n", 3).replace("a\n", "a\n,\n", 2),
    "a title with a comma": "Cork data, March 2024\n" + PLAIN,
    "a title with a date": "Exported:,2024-01-03,\n" + PLAIN,
    "a title that is a year": "2024,,\n" + PLAIN,
    "comments above spaces": "# my corks\n# rows: 20\n" + FRAME.to_csv(index=False, sep=" "),
    "ARFF with remarks": "@relation r\n@attribute w real % mm\n@attribute h real\n@attribute kind {a,\n b}\n@data\n"
    + FRAME.to_csv(index=False, header=False, sep="\t", lineterminator=" % seen\n"),
}


@pytest.mark.parametrize("form", SAME)
def test_it_gives_the_clean_table(write, form):
    data = read_data(write("a.txt", SAME[form]))
    assert data.feature_names == ["w", "h"]
    assert (data.X.tolist(), data.y.tolist()) == (FRAME[["w", "h"]].to_numpy().tolist(), FRAME["kind"].tolist())


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("400,410,420,species\n" + lines("0.{five},0.{two},1.{row},{kind}"), ["400", "410", "420"]),
        ("2020,2019,type\n" + lines("0.{five},0.{two},{kind}"), ["2020", "2019"]),
        ("0,1,2,1\n" + lines("{five},{two},{five},{two}"), ["x0", "x1", "x2"]),
        ("1.2,0.4,target\n" + lines("{five}.1,0.{five},clutter"), ["x0", "x1"]),
        ("w,index,class_id\n" + lines("{five},{two}0{row},{two}"), ["w", "index"]),
        ("w,seen,kind\n" + lines("{five},✓,{kind}\n{five},✗,{kind}"), ["w", "seen=✓", "seen=✗"]),
        ("0,1,label\n" + lines("0.{five},0.{two},{two}"), ["0", "1"]),
        (",0,1,2\n" + lines("{row},0.{five},0.{two},{two}"), ["0", "1"]),
        ("w,tags,kind\n" + lines('{five},"A;B{two}",{kind}'), ["w", "tags=A;B0", "tags=A;B1"]),
        (lines("{five},A|B{two},{kind}"), ["x0", "x1=A|B0", "x1=A|B1"]),
        ("doors,kind\n" + lines("2,{kind}\n4,{kind}\n5more,{kind}"), ["doors=2", "doors=4", "doors=5more"]),
        ("age,kind\n" + lines("<30,{kind}\n30+,{kind}"), ["age=30+", "age=<30"]),
        ("degrees,w,kind\n" + "".join(f"{20 + row},{row % 3},a\n" for row in range(20)), ["degrees", "w"]),
    ],
    ids=range(13),
)
def test_the_features_are_found(write, text, names):
    assert read_data(write("a.csv", text)).feature_names == names


def test_a_column_that_counts_can_be_kept(write):
    path = write("a.csv", FRAME.rename_axis("day").to_csv())
    assert [read_data(path, keep=keep).feature_names[0] for keep in ((), ["day"])] == ["w", "day"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("w;h;kind\n1.250;0,5;a\n980;1,5;b\n", "line 2: '1.250' in column 'w'"),
        ("w;kind\n980;a\n1.250;b\n", "line 3: '1.250' in column 'w'"),
        ("w,z,kind\n1,NA,a\n2,NA,b\n3,1.5,a\n", "line 2: 'NA' in column 'z'"),
        ("a,?,1,+\nb,2.5,3,-\na,1.5,4,+\n", "line 1: '?' in column 'x1'"),
        ("w,h,kind\n" + lines("{row}.5 kg,{two},{kind}"), "line 2: '0.5 kg' in column 'w'"),
        ("w,kind\n" + lines("{five},{kind}") + "3x,a\n", "line 22: '3x' in column 'w'"),
        ('w,kind\n1,a\n2,"b\n3,a\n', "line 3: a quote is left open"),
    ],
    ids=range(7),
)
def test_what_could_be_misread_is_refused(write, text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read_data(write("a.csv", text))


def test_columns_are_never_shifted_at_prediction(write):
    numbered = read_data(write("a.csv", FRAME.rename_axis("id").to_csv())).schema
    assert read_data(write("b.csv", "7,1.5,2\n8,2.5,3\n"), schema=numbered).X.tolist() == [[1.5, 2], [2.5, 3]]
    with pytest.raises(ValueError, match="column 1 should number the rows"):
        read_data(write("b.csv", "1.5,2,0\n2.5,3,1\n"), schema=numbered)
    unnamed = read_data(write("a.csv", FRAME.to_csv(index=False, header=False))).schema
    for text in ("id,w,h\n7,1.5,2\n", "class,w,h\n0,1.5,2\n"):
        assert read_data(write("b.csv", text), schema=unnamed).X.tolist() == [[1.5, 2]]


def test_a_value_that_is_also_a_name_does_not_make_a_header(write):
    schema = read_data(write("a.csv", "a,b,kind\n" + lines("{five},{two},{kind}"))).schema
    assert read_data(write("b.csv", "3,1,a\n4,0,b\n"), schema=schema).X.tolist() == [[3, 1], [4, 0]]


@pytest.mark.parametrize(
    ("trained", "scored"),
    [(("False", "True"), ("FALSE", "TRUE")), (("1.0e+00", "2.0e+00"), (1, 2)), (("007", "010"), (7, 10))],
)
def test_labels_that_another_program_respelled_still_score(trained, scored):
    X, index = [[0], [1]] * 3, [0, 1] * 3
    model = PerceptronClassifier().fit(X, np.take(trained, index))
    assert Scores.of(model, X, np.take(scored, index)).accuracy == 1
    with pytest.raises(ValueError, match="labels such as 'x' are not among the model's"):
        Scores.of(model, X, np.take(["x", "y"], index))


def test_one_file_may_mix_spellings_but_leading_zeros_then_count():
    model = PerceptronClassifier().fit([[0], [1]], [7, 8])
    assert Scores.of(model, [[0], [0], [0], [1]], np.array(["7", "7.0", "007", "8"])).labels == [7, 8, "007"]


def test_a_quantity_is_no_target_for_a_classifier(write):
    data = read_data(write("a.csv", "w,price\n" + "".join(f"{row % 7},{row * row}\n" for row in range(99))))
    with pytest.raises(ValueError, match="'price' is continuous"):
        fit_to_data(PerceptronClassifier(), data)
    with pytest.raises(ValueError, match="the target '1,250' is not a plain number"):
        targets_for(BackpropRegressor(), read_data(write("a.csv", 'w,price\n1,"1,250"\n2,980\n')))


def test_pieces_read_as_the_whole_does(write, monkeypatch):
    frame = pd.DataFrame(
        {"n": np.arange(300) // 2 * 2, "w": np.arange(300) // 100 / 2, "text": ["a\nb", 'c"d', "e"] * 100}
    )
    text = frame.assign(label=np.arange(300) % 2).to_csv(index=False, sep=";", decimal=",", float_format="%g")
    whole = read_data(path := write("a.csv", text + "\n" * 200))
    monkeypatch.setattr(records, "PIECE_CHARACTERS", 50)
    monkeypatch.setattr(records, "CHARACTERS_PER_COLUMN", 1)
    blocks = list(read_blocks(path, whole.schema))
    assert len(blocks) > 20
    assert blocks[-1].place(len(blocks[-1].X) - 1) == whole.place(299) == f"{path}, line 401"
    for X in (whole.X, read_data(path).X, np.vstack([block.X for block in blocks])):
        np.testing.assert_array_equal(X, pd.get_dummies(frame).to_numpy(float))
    for last_line, message in [("1;2", "2 fields"), ("1;2;e;0;5", "5 fields"), ("1;x;e;0", "'x' in column 'w'")]:
        with pytest.raises(ValueError, match=f"line 402: {message}"):
            list(read_blocks(write("b.csv", text + last_line), whole.schema))


def test_a_piece_without_words_keeps_its_spelling(write, monkeypatch):
    monkeypatch.setattr(records, "PIECE_CHARACTERS", 50)
    monkeypatch.setattr(records, "CHARACTERS_PER_COLUMN", 1)
    path = write("a.csv", "code,kind\n" + lines("0{two},{kind}", 60) + lines("XX,{kind}"))
    assert read_data(path).feature_names == ["code=00", "code=01", "code=XX"]
