"""The input schema: how a user's file became numbers. It is saved with the model, and applied again."""

from dataclasses import dataclass, field
from typing import Self

from jingpac.core.parameters import check_choice
from jingpac.core.stored import Document, stored_array, stored_texts

POLARITIES = "light", "dark"


@dataclass(frozen=True)
class InputSchema:
    """
    Attributes
    ----------
    columns : the columns that are read, in order.
    named : whether the names are the user's own. If so, a later file with a header is matched by name.
    categories : the values of each text column. It becomes one bit per value, named `column=value`.
    target : the column that held the labels.
    file_columns : every column of the training file, in order, for files that have no header.
    image_shape : (height, width), if the features are pixels in reading order.
    polarity : "light" or "dark", the ink of the image files that can be cropped to those pixels as bits.
    polarity_guessed : the user did not give it, so an image that is plainly the other way round is turned.
    """

    columns: tuple[str, ...]
    named: bool = False
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    target: str | None = None
    file_columns: tuple[str, ...] = ()
    image_shape: tuple[int, int] | None = None
    polarity: str | None = None
    polarity_guessed: bool = True

    @classmethod
    def unnamed(cls, n_columns: int) -> Self:
        return cls(tuple(f"x{index}" for index in range(n_columns)))

    @property
    def feature_names(self) -> list[str]:
        names = []
        for column in self.columns:
            names += (
                [f"{column}={value}" for value in self.categories[column]] if column in self.categories else [column]
            )
        return names

    def to_document(self) -> Document:
        return {
            "columns": list(self.columns),
            "named": self.named,
            "categories": {column: list(values) for column, values in self.categories.items()},
            "target": self.target,
            "file_columns": list(self.file_columns),
            "image_shape": self.image_shape and list(self.image_shape),
            "polarity": self.polarity,
            "polarity_guessed": self.polarity_guessed,
        }

    @classmethod
    def from_document(cls, document: Document) -> Self:
        categories = {column: stored_texts(document["categories"], column) for column in document["categories"]}
        target, shape = document["target"], None
        if document["image_shape"] is not None:
            height, width = stored_array(document, "image_shape", (2,), least=1).tolist()
            shape = height, width
        columns, file_columns = stored_texts(document, "columns"), stored_texts(document, "file_columns")
        schema = cls(
            columns,
            bool(document["named"]),
            categories,
            target and str(target),
            file_columns,
            shape,
            document["polarity"],
            bool(document["polarity_guessed"]),
        )
        if schema.polarity is not None:
            check_choice("polarity", schema.polarity, POLARITIES)
        n_features = len(schema.feature_names)
        if n_features == 0 or (shape and shape[0] * shape[1] != n_features):
            raise ValueError("columns are missing")
        return schema
