"""Training and scoring the networks that genomes grow."""

import hashlib
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jingpac.core.blas import one_blas_thread
from jingpac.core.parameters import check_count, check_number
from jingpac.core.validation import kernel_table
from jingpac.lsystem.code import Graph, to_graph
from jingpac.lsystem.front import Trial
from jingpac.lsystem.genome import Frame, decode
from jingpac.lsystem.grammar import Grammar
from jingpac.nn.fullbatch import Outcome, train_from_random_starts
from jingpac.nn.losses import class_probabilities, likeliest_classes, n_outputs_for
from jingpac.nn.network import Network
from jingpac.nn.start import input_scaling

N_FOLDS, FEWEST_ROWS_TO_FOLD = 3, 20
SEARCH_ROWS, SHARED_ROWS, FINAL_ROWS = 1200, 2500, 20_000  # Larger tables are sampled.
SEARCH_CELLS, FEWEST_SEARCH_ROWS = 240_000, 300  # A wide one gives fewer rows.
EXACT_STARTS, EXACT_EPOCHS, EXACT_PATIENCE = 64, 400, 50
EXACT_SPREAD = 2.0  # Of the starting weights. Small ones begin nearly linear, on a plateau of parity and spirals.
FOLD_EPOCHS, FOLD_PATIENCE, FOLD_DECAY = 100, 8, 1.0
FINAL_STARTS, FINAL_EPOCHS, FINAL_PATIENCE = 8, 300, 40
# Rows x links x epochs x starts. Larger networks get fewer starts: the smallest that will do are the hardest to train.
EXACT_WORK, FINAL_WORK = 3 * 10**7, 10**9
DIRECT_LINKS_COST = 0.002
REMEMBERED_GRAPHS = 2048
ERROR_DIGITS = 4  # A smaller gain on held-back rows is noise, and would only crowd the front.

_memory_lock = Lock()


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How networks are trained and priced. `LSystemClassifier` documents each setting."""

    unit_cost: float = 0.002
    link_cost: float | None = None
    max_hidden: int = 16
    n_folds: int | None = None
    n_starts: int | None = None
    max_epochs: int | None = None
    weight_decay: float | None = None

    def __post_init__(self) -> None:
        check_number("unit_cost", self.unit_cost, 0)
        check_count("max_hidden", self.max_hidden, 0)
        for name in ("link_cost", "weight_decay"):
            check_number(name, getattr(self, name), 0, optional=True)
        for name in ("n_folds", "n_starts", "max_epochs"):
            check_count(name, getattr(self, name), optional=True)


class Rows(NamedTuple):
    X: NDArray[Any]
    classes: NDArray[np.int64]

    def take(self, rows: NDArray[Any]) -> "Rows":
        return Rows(self.X[rows], self.classes[rows])


class NetworkProblem:
    """A table, prepared for scoring networks on it.

    A graph's training is seeded from the graph and the problem, so its error never depends on what was scored before.

    Attributes
    ----------
    n_folds : 1 if the error is the share of training rows that are wrong; else it is the Brier score of held-back rows.
    n_trainings : graphs trained in this process; one that is still remembered is not trained again.
    """

    def __init__(
        self, X: NDArray[Any], classes: NDArray[Any], class_weights: NDArray[np.float64], recipe: Recipe, rng: Random
    ) -> None:
        self.recipe, self.seed = recipe, rng.getrandbits(64)
        self.frame = Frame(X.shape[1], n_outputs_for(len(class_weights)), int(recipe.max_hidden))
        self.frame.check_size()
        self.class_weights = class_weights / class_weights[classes].mean()
        self.scaling = input_scaling(X)
        self.rows = Rows(kernel_table(X), classes.astype(np.int64))
        exact = len(X) < FEWEST_ROWS_TO_FOLD or is_truth_table(*self.rows)
        self.n_folds = int(recipe.n_folds or (1 if exact else N_FOLDS))
        n_rows = min(len(X), SEARCH_ROWS, max(FEWEST_SEARCH_ROWS, SEARCH_CELLS // X.shape[1]))
        if self.n_folds > n_rows:
            raise ValueError(f"n_folds={self.n_folds} is more than the {n_rows} rows to search on")
        self._sample = self._sampled(FINAL_ROWS if self.n_folds == 1 else n_rows)
        fold = np.arange(len(self._sample.X)) % self.n_folds
        self._folds = [(self._sample.take(fold != k), self._sample.take(fold == k)) for k in range(self.n_folds)]
        self._errors: dict[int, float] = {}
        self.n_trainings = 0

    def _sampled(self, most_rows: int) -> Rows:
        """Shuffled, then sorted by class: rows at even steps have each class's true share."""
        order = np.random.default_rng(self.seed).permutation(len(self.rows.X))
        order = order[np.argsort(self.rows.classes[order], kind="stable")]
        count = min(most_rows, len(order))
        return self.rows.take(order[np.arange(count) * len(order) // count])

    def grammar(self, genome: Sequence[int]) -> Grammar:
        return decode(genome, self.frame)

    def trial(self, genome: Sequence[int]) -> Trial:
        """The error and the size of the genome's network."""
        graph = to_graph(self.grammar(genome).code)
        seed = self._seed_of(graph)
        if (error := self._errors.get(seed)) is None:
            error = self._error(self._untrained(graph), seed)
            with _memory_lock:
                self.n_trainings += 1
                self._errors[seed] = error
                if len(self._errors) > REMEMBERED_GRAPHS:
                    del self._errors[next(iter(self._errors))]
        return Trial(error, graph.n_units - graph.n_inputs - len(graph.outputs), len(graph.links), tuple(genome))

    def cost(self, trial: Trial) -> float:
        """The fitness: error, units and links, weighted."""
        link_cost = self.recipe.link_cost
        if link_cost is None:
            link_cost = DIRECT_LINKS_COST / (self.frame.n_inputs * self.frame.n_outputs)
        return float(trial.error + self.recipe.unit_cost * trial.n_hidden + link_cost * trial.n_links)

    def network(self, genome: Sequence[int], one_of: int = 1) -> Network:
        """The genome's network, trained for use. If it is `one_of` several, they share the work and the rows."""
        graph = to_graph(self.grammar(genome).code)
        network, seed = self._untrained(graph), self._seed_of(graph)
        rows = self._sampled(max(FINAL_ROWS // one_of, SHARED_ROWS, len(self._sample.X)))
        long_run = max(FINAL_EPOCHS, self.recipe.max_epochs or 0)
        with one_blas_thread():
            if self.n_folds > 1:
                n_starts = _starts_within(FINAL_WORK // one_of, network, rows, long_run, FINAL_STARTS)
                self._train(network, rows, seed, n_starts, long_run, FINAL_PATIENCE)
                return network
            # The search's own training stops at the first weights that are right. Widen their thin margins.
            found, weights = self._train_exactly(network, seed), network.get_parameters()
            polished = self._train(network, rows, seed, 1, long_run, FINAL_PATIENCE, warm_start=True)
        if polished.error_rate > found.error_rate:
            network.set_parameters(weights)
        return network

    def errors(self, genome: Sequence[int]) -> NDArray[np.bool_]:
        """The rows that the genome's trained network gets wrong."""
        return likeliest_classes(self.network(genome)(self.rows.X)) != self.rows.classes

    def _seed_of(self, graph: Graph) -> int:
        links = array("q", chain.from_iterable(graph.links))
        return int.from_bytes(hashlib.blake2b(links, digest_size=8).digest()) ^ self.seed

    def _untrained(self, graph: Graph) -> Network:
        network = graph.network()
        network.scaling = self.scaling
        return network

    def _error(self, network: Network, seed: int) -> float:
        if self.n_folds == 1:
            return self._train_exactly(network, seed).error_rate
        total, n_starts, n_epochs = 0.0, self.recipe.n_starts or 1, self.recipe.max_epochs or FOLD_EPOCHS
        for fold, (training, held_back) in enumerate(self._folds):
            self._train(network, training, seed ^ fold, n_starts, n_epochs, FOLD_PATIENCE)
            misses = class_probabilities(network(held_back.X))
            misses[np.arange(len(misses)), held_back.classes] -= 1
            total += ((misses**2).sum(axis=1) * self.class_weights[held_back.classes]).sum() / 2
        return round(float(total) / len(self._sample.X), ERROR_DIGITS)

    def _train_exactly(self, network: Network, seed: int) -> Outcome:
        n_epochs = self.recipe.max_epochs or EXACT_EPOCHS
        n_starts = self.recipe.n_starts or _starts_within(EXACT_WORK, network, self._sample, n_epochs, EXACT_STARTS)
        return self._train(
            network, self._sample, seed, n_starts, n_epochs, EXACT_PATIENCE, spread=EXACT_SPREAD, stop_when_right=True
        )

    def _train(
        self, network: Network, rows: Rows, seed: int, n_starts: int, n_epochs: int, patience: int, **policy: Any
    ) -> Outcome:
        decay = self.recipe.weight_decay
        if decay is None:
            decay = FOLD_DECAY if self.n_folds > 1 else 0
        return train_from_random_starts(
            network,
            *rows,
            self.class_weights,
            seed=seed,
            n_starts=int(n_starts),
            max_epochs=int(n_epochs),
            patience=patience,
            weight_decay=decay / len(rows.X),
            **{"stop_when_right": False} | policy,
        )


def _starts_within(work: int, network: Network, rows: Rows, n_epochs: int, most: int) -> int:
    return min(most, max(1, work // (len(rows.X) * network.n_links * int(n_epochs))))


def is_truth_table(X: NDArray[Any], classes: NDArray[Any]) -> bool:
    """Whether `X` lists every combination of its two-valued columns, each with one class: no row is left to guess."""
    low, high = X.min(axis=0), X.max(axis=0)
    varies = low < high
    if len(X) < 2 ** int(varies.sum()) or not ((low == X) | (high == X)).all():
        return False
    combinations = (high == X)[:, varies] @ (1 << np.arange(varies.sum()))
    return len(np.unique(combinations)) == 2 ** varies.sum() == len(np.unique(np.c_[combinations, classes], axis=0))
