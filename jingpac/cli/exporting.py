"""`jingpac export`."""

from contextlib import nullcontext
from pathlib import Path

import jingpac
from jingpac.cli.common import check_output, loaded, naming_lines
from jingpac.io import read_data


def run_export(
    model_path: Path, output: Path, to: str | None, reject: float | None, tiebreak: bool, vectors: Path | None
) -> None:
    check_output(output, model_path, vectors)
    model = loaded(model_path, reject)
    data = read_data(vectors, schema=model.schema_, labels=False) if vectors else None
    with naming_lines(data) if data else nullcontext():
        options = {"min_confidence": reject or 0, "tiebreak": tiebreak, "vectors": data.X if data else None}
        exported = jingpac.export.export_model(model, output, to, **options)
    print("\n".join([f"Wrote {' and '.join(map(str, exported.paths))}.", *exported.notes]))
