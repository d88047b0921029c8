"""Whether a row looks like the training images at all. Votes alone cannot say: noise gets votes too."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from jingpac.core.stored import Document, stored_array
from jingpac.gp.arithmetic import constant, count_ones, greater
from jingpac.gp.builder import TRUE, Builder
from jingpac.gp.thresholds import Tests

MOST_PIXELS, MOST_CANDIDATES, FEWEST_PIXELS = 63, 256, 16
SAMPLE_ROWS, FEWEST_ROWS = 4096, 200
OUTLIERS = 0.002  # The share of training rows that each limit may turn away.


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Pixels that nearly always agree with a partner disagree half the time in noise; a blank has no ink.

    `pixels` has three equal parts: some pixels, their partners, and the pixels whose ink is counted. `limits` is
    the most pairs that may disagree, and the least and the most ink. With no pixels, every row is familiar.
    """

    pixels: Tests
    limits: NDArray[np.int64]

    @classmethod
    def learn(cls, X: NDArray[Any], are_pixels: bool, bits_only: bool) -> Self:
        blind = cls(Tests.of_bits(0), np.zeros(3, np.int64))
        if not (are_pixels or bits_only) or X.shape[1] < FEWEST_PIXELS or len(X) < FEWEST_ROWS:
            return blind
        sample, threshold = X[:: 1 + len(X) // SAMPLE_ROWS], float(X.min()) / 2 + float(X.max()) / 2
        columns = np.argsort(np.abs((sample > threshold).mean(axis=0) - 0.5), kind="stable")[:MOST_CANDIDATES]
        signs = 2 * (sample[:, columns] > threshold).astype(np.float32) - 1
        agreement = np.triu(signs.T @ signs + len(signs), 1)  # Whole numbers, so exact. Each pair counts once.
        first = np.argsort(-agreement.max(axis=1), kind="stable")[: min(MOST_PIXELS, len(columns) * 3 // 4)]
        partners = agreement[first].argmax(axis=1)
        inked = np.linspace(0, min(len(columns), 2 * len(first)) - 1, len(first)).astype(int)
        roughness, ink = (signs[:, first] != signs[:, partners]).sum(axis=1), (signs[:, inked] > 0).sum(axis=1)
        roughest = np.quantile(roughness, 1 - OUTLIERS, method="higher")
        if roughest >= len(first) / 2 and not are_pixels:  # These bits are no smoother than noise.
            return blind
        least, most = np.quantile(ink, [OUTLIERS, 1 - OUTLIERS])
        limits = np.array([roughest, np.ceil(least / 2), (most + len(first)) // 2], np.int64)
        read = columns[np.concatenate([first, partners, inked])]
        return cls(Tests(read, np.full(len(read), threshold), np.full(len(read), bits_only)), limits)

    def signal(self, builder: Builder) -> int:
        if not len(self.pixels):
            return TRUE
        signals = list(map(builder.test, self.pixels.column, self.pixels.threshold, self.pixels.is_bit))
        first, partners, inked = (part.tolist() for part in np.array_split(signals, 3))
        roughest, least, most = (constant(limit) for limit in self.limits.tolist())
        roughness, ink = count_ones(builder, list(map(builder.xor, first, partners))), count_ones(builder, inked)
        faults = greater(builder, roughness, roughest), greater(builder, least, ink), greater(builder, ink, most)
        return builder.any_of(faults) ^ 1

    def to_document(self) -> Document:
        return self.pixels.to_document() | {"limits": self.limits.tolist()}

    @classmethod
    def from_document(cls, document: Document, n_columns: int) -> Self:
        return cls(Tests.from_document(document, n_columns), stored_array(document, "limits", (3,)))
