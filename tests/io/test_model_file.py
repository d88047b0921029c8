import json
from pathlib import Path
from random import Random

import pytest
from sklearn.base import clone

import jingpac
from jingpac.core.files import replacing
from tests.estimators import ESTIMATORS
from tests.references import blobs

X, y = blobs()
STRANGE_VALUES = [-1, 10**6, 10**30, 0.5, None, "os.system", [], [[]], {}, True]


def places(node):
    """Every (container, key) of a document, with only the first items of long lists."""
    keys = list(node) if isinstance(node, dict) else range(min(len(node), 2)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        if key not in ("parameters", "history"):
            yield from places(node[key])


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_damaged_model_is_refused_or_still_predicts(name, tmp_path):
    path, rng, n_refused = tmp_path / "model.json", Random(0), 0
    jingpac.save(clone(ESTIMATORS[name][0]).set_params(random_state=0).fit(X, y), path)
    document = json.loads(path.read_text())
    for container, key in list(places(document)):
        kept = container[key]
        for container[key] in rng.sample(STRANGE_VALUES, 4):
            path.write_text(json.dumps(document))
            try:
                model = jingpac.load(path)
            except ValueError as error:
                assert "model.json" in str(error)  # noqa: PT017
                n_refused += 1
            else:
                assert len(model.predict(X)) == len(X)
        container[key] = kept
    assert n_refused > 50


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": "jingpac model",\n"vers', "line 2: not a whole model file"),
        ('{"format": "jingpac model", "version": 99}', "needs a newer jingpac"),
        ("[" * 100_000, "not a jingpac model"),
        (b"\x80\x04\x95", "not a jingpac model"),
    ],
    ids=range(4),
)
def test_what_is_not_a_model_is_named(write, content, message):
    with pytest.raises(ValueError, match=message):
        jingpac.load(write("model.json", content))


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(write):
    path = write("model.json", "earlier")

    def write_half():
        with replacing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


RELEASED = Path(__file__).with_name("models_v1")
ANSWERED = json.loads((RELEASED / "answers.json").read_bytes())


@pytest.mark.parametrize("name", ANSWERED["answers"])
def test_a_file_of_format_1_opens_whole_and_answers_as_it_did(name, tmp_path):
    model = jingpac.load(RELEASED / f"{name}.json")
    assert model.predict(ANSWERED["rows"]).tolist() == pytest.approx(ANSWERED["answers"][name])
    jingpac.save(model, tmp_path / "again.json")
    before, after = (json.loads(path.read_bytes()) for path in (RELEASED / f"{name}.json", tmp_path / "again.json"))
    assert after["fitted"] == before["fitted"]
