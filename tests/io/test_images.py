import json

import numpy as np
import pytest
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont, ImageOps

import jingpac
from jingpac.core.schema import InputSchema
from jingpac.datasets import make_plates
from jingpac.export import export_model
from jingpac.io import image_bits
from tests.estimators.circuits import quick_gp
from tests.export.tools import compiled, pointer

SCHEMA = InputSchema(("pixel",) * 104, image_shape=(13, 8), polarity="light")


def drawn(symbol, size=40, place=(12, 6)):
    image = Image.new("L", (size + 20, size + 20))
    ImageDraw.Draw(image).text(place, symbol, 255, ImageFont.truetype(font_manager.findfont("DejaVu Sans:bold"), size))
    return image


def write_folder(root, images, labels):
    for index, (image, label) in enumerate(zip(images, labels, strict=True)):
        (root / label).mkdir(parents=True, exist_ok=True)
        image.save(root / label / f"{index:05}.png")
    return root


def test_a_block_letter_is_cropped_and_scaled_to_the_grid():
    letter = np.zeros((13, 8), np.uint8)
    letter[:, :3] = letter[-3:] = 1
    page = np.pad(np.kron(letter, np.full((3, 3), 200, np.uint8)), [(5, 9), (20, 3)])
    assert image_bits(page, SCHEMA).tolist() == image_bits(255 - page, SCHEMA).tolist() == letter.ravel().tolist()


@pytest.mark.parametrize("speck", [(0, 0, 1), (55, 3, 1), (2, 50, 3)])
def test_dirt_does_not_move_the_crop(speck):
    (top, left, size), pixels = speck, np.array(drawn("R"))
    clean = image_bits(pixels, SCHEMA)
    pixels[top : top + size, left : left + size] = 255
    assert image_bits(pixels, SCHEMA).tolist() == clean.tolist()


def test_a_tight_crop_that_is_mostly_ink_keeps_its_polarity():
    image = drawn("B")
    tight = np.array(image.crop(image.getbbox()))
    assert (tight > 127).mean() > 0.5
    assert (image_bits(tight, SCHEMA) == image_bits(np.array(image), SCHEMA)).mean() > 0.95


def test_colour_depth_and_transparency_do_not_matter(tmp_path):
    image = drawn("K")
    clear = Image.new("RGBA", image.size)
    clear.putalpha(image)
    image.save(tmp_path / "0.png")
    ImageOps.colorize(image, "yellow", "navy").save(tmp_path / "1.JPG", quality=95)
    Image.fromarray(np.array(image).astype(np.uint16) * 200).save(tmp_path / "2.tif")
    clear.save(tmp_path / "3.png")
    drawn("K", 90).save(tmp_path / "4.bmp")
    (tmp_path / "Thumbs.db").write_text("not an image")
    (tmp_path / "._0.png").write_text("not an image")
    data = jingpac.read_data(tmp_path)
    assert (data.X.shape, data.y) == ((5, 104), None)
    assert (data.X[0] == data.X).mean(axis=1).min() > 0.9


def test_the_commands_train_on_a_folder_and_reject_blanks_and_noise(cli, tmp_path):
    labels = list("07A") * 70
    images = [
        ImageOps.invert(drawn(label, 20 + index % 31).rotate(index % 11 - 5)) for index, label in enumerate(labels)
    ]
    folder, model = write_folder(tmp_path / "train", images, labels), tmp_path / "m.json"
    assert "ink is taken to be dark" in cli("train", folder, "-o", model, "--set", "generations=1", "--seed", 0).err
    assert (jingpac.load(model).schema_.polarity, jingpac.load(model).image_shape) == ("dark", (13, 8))
    assert json.loads(cli("evaluate", model, folder, "--json").out)["accuracy"] == 1
    noise = Image.fromarray(np.random.default_rng(0).integers(256, size=(20, 14), dtype=np.uint8))
    new = write_folder(tmp_path, [drawn("7", 77), Image.new("L", (9, 9), 90), noise], ["new"] * 3) / "new"
    assert cli("predict", model, new, "--reject", 0.5).out.split() == ["7", "?", "?"]
    (new / "broken.png").write_bytes((new / "00000.png").read_bytes()[:90])
    assert "broken.png: cannot be read as an image" in cli("predict", model, new).err


@pytest.mark.parametrize("polarity", ["light", "dark"])
def test_the_exported_c_crops_exactly_as_python_does(polarity, tmp_path):
    model = quick_gp(image_shape=(13, 8)).fit(*make_plates(60, symbols="01"))
    model.schema_ = InputSchema(model.schema_.columns, image_shape=(13, 8), polarity=polarity)
    export_model(model, tmp_path / "model.h")
    library = compiled(
        tmp_path,
        "int crop(uint8_t *p, int h, int w, float *x) { model_crop(p, h, w, x); return model_predict_image(p, h, w); }",
    )
    rng = np.random.default_rng(0)
    for _ in range(400):
        image = drawn(rng.choice(list("1B-i4 "))).crop(rng.integers([0, 0, 30, 30], [20, 20, 60, 60]).tolist())
        grey = np.array(image.resize(rng.integers(1, 70, 2).tolist())) * rng.choice([1, -1, 0.1])
        pixels = (grey + 255 * (grey.min() < 0) + rng.normal(0, rng.choice([0, 20, 70]), grey.shape)).clip(0, 255)
        pixels, features = pixels.astype(np.uint8), np.empty(104, np.float32)
        answer = library.crop(pointer(pixels), *pixels.shape, pointer(features))
        assert features.tolist() == image_bits(pixels, model.schema_).tolist()
        assert model.classes_[answer] == model.predict([features])[0]


def test_easypr_as_png_files(real_data, tmp_path):
    plates = dict(np.load(real_data / "easypr/plates.npz"))
    training = plates["split"] == "train"
    chosen = [np.flatnonzero(training)[::4], np.flatnonzero(~training)[::6]]
    plates["grey"][chosen[1], 0, 0] = 255  # A stray pixel in every test image.
    folders = [
        write_folder(tmp_path / name, map(Image.fromarray, plates["grey"][rows]), plates["y"][rows].astype(str))
        for name, rows in zip("ab", chosen, strict=True)
    ]
    train = jingpac.read_data(folders[0])
    test = jingpac.read_data(folders[1], schema=train.schema)
    model = jingpac.GPClassifier(n_programs=7, image_shape=train.image_shape, generations=2, random_state=0)
    assert model.fit(train.X, train.y).score(test.X, test.y) > 0.95


def test_folders_that_are_not_classes_are_refused(tmp_path):
    for split in ("train", "test"):
        write_folder(tmp_path / "set" / split, [drawn("A"), drawn("7")], ["A", "7"])
    for folder, inner in [(tmp_path, "set"), (tmp_path / "set", "train")]:
        with pytest.raises(ValueError, match=f"not classes; name the folder that holds those, such as .*{inner}$"):
            jingpac.read_data(folder)
    schema = jingpac.read_data(tmp_path / "set" / "train").schema
    drawn("A").save(tmp_path / "loose.jfif", "JPEG")
    assert len(jingpac.read_data(tmp_path, schema=schema, labels=False).X) == 5
