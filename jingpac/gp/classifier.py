"""A program per class, as a scikit-learn classifier."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from random import Random
from typing import Any, Self

import numpy as np
from deap.base import Toolbox
from numpy.typing import ArrayLike, NDArray

from jingpac.core.estimator import Classifier, ClassWeight
from jingpac.core.parameters import check_count, check_function
from jingpac.core.randomness import Seed, own_rng
from jingpac.core.stored import Document, stored_array, stored_count
from jingpac.core.text import counted, indented, printable
from jingpac.evolution.loop import Callback, evolve_together
from jingpac.evolution.run import combined_history, last_stop_reason
from jingpac.evolution.settings import Settings
from jingpac.gp.builder import gates_for_exactly_one
from jingpac.gp.circuit import Circuit, circuit_size
from jingpac.gp.formula import Formula, named_bits, parse_formula
from jingpac.gp.planes import NOR, XOR, Code, are_trees
from jingpac.gp.primitives import DEFAULT_FUNCTIONS, decode, encode, primitive_set
from jingpac.gp.table import BitTable, noisy_table
from jingpac.gp.thresholds import Tests
from jingpac.gp.tiebreak import Tiebreak
from jingpac.gp.toolbox import Recipe, configure_within_limits, toolbox_for

# A class that `class_weight` shrinks below this many rows is never the answer.
LEAST_ROWS, NEVER_FIRES = 0.01, np.array([XOR, 0, 0], np.int32)
BUDGETS = {
    "guided": {"population_size": 12, "generations": 20, "crossover_rate": 0.3},
    "classic": {"population_size": 500, "generations": 100, "crossover_rate": 0.9},
}


class GPClassifier(Classifier):
    """Evolves one Boolean program per class, and compiles them into a circuit.

    When exactly one program fires, its class is the answer. Otherwise the answer is the class that was
    likeliest in training when the same programs fired. Columns that are not bits become `x > threshold` tests.

    Parameters
    ----------
    search : {"guided", "classic"}, default="guided"
        "classic" is Koza's genetic programming. "guided" adds a compiled local search, and a price on gates.
    max_gates : int, optional
        A hard limit on `n_gates_`, shared equally among the classes.
    functions : list of str, default=("and", "or", "xor", "not")
        The gates that programs may use; "nand" and "nor" are also known.
    max_depth : int, default=17
        The greatest height of a tree.
    fitness : {"weighted", "accuracy"}, default="weighted"
        "weighted" prices a false negative at `miss_weight` false positives; "accuracy" prices both alike.
    miss_weight : float, optional
        By default 1.5 in guided search, and negatives / positives in classic search.
    gate_cost : float, default=1.0
        Guided search: scales the price of a gate. More gives smaller circuits, less a closer fit.
    n_steps : int, default=4000
        Guided search: steps in each generation's burst.
    n_flips : int, optional
        Guided search on a table of bits: also train on copies with this many bits flipped. By default it
        follows how far apart the classes lie; 0 turns it off.
    selection : {"tournament", "proportionate", "overselection", "best", "worst"}, default="tournament"
        How parents are chosen.
    tournament_size : int, default=7
        Entrants in a tournament.
    cutoff : float, optional
        Overselection: the share of the population in the upper group; by default min(0.32, 320 / size).
    proportion : float, default=0.8
        Overselection: the chance of drawing from the upper group.
    node_choice : {"koza", "any", "functions", "terminals"}, default="koza"
        Where crossover and mutation cut a tree; "koza" takes a function nine times in ten.
    crossover_rate : float, optional
        The chance that two parents are crossed: by default 0.3 in guided search, 0.9 in classic search.
    mutation_rate : float, default=0.1
        The chance that a child is mutated.
    n_elites : int, default=1
        The best programs, carried over unchanged.
    population_size : int, optional
        Programs per class and island: by default 12 in guided search, 500 in classic search.
    generations : int, optional
        By default 20 in guided search, 100 in classic search.
    n_islands : int, default=1
        Populations per class.
    migration_interval : int, default=10
        Generations between exchanges among islands.
    n_migrants : int, default=2
        Programs that each island sends to the next.
    patience : int, optional
        End a class's search after this many generations without a new best.
    fitness_goal : float, optional
        End a class's search once its fitness is this low.
    max_evaluations : int, optional
        A hard limit on `n_evaluations_`, shared equally among the classes.
    max_time : float, optional
        End after the generation in which this many seconds of search have passed.
    configure : callable, optional
        Called with each class's DEAP toolbox before the run, to register other operators.
    callback : callable, optional
        Called with a `Generation` for each class after each generation; a true result ends the run.
    class_weight : dict or "balanced", optional
        The weight of each class's rows.
    n_jobs : int, optional
        Classes and islands that evolve at once. It never changes the model.
    random_state : int, optional
        One seed gives one model.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    programs_ : list of `deap.gp.PrimitiveTree`, in the order of `classes_`; each prints as a formula.
    circuit_ : the `Circuit` that predicts.
    n_gates_ : its two-input gates, the logic of `resolved` included, shared ones once.
    n_comparisons_ : its tests of columns that are not bits.
    n_evaluations_, n_guided_steps_ : the work done, over all classes.
    history_ : DataFrame with a row per class and generation.
    stop_reason_ : what ended the longest search.

    Examples
    --------
    >>> from jingpac import GPClassifier
    >>> model = GPClassifier(random_state=0).fit([[0, 0], [0, 1], [1, 0], [1, 1]], ["no", "yes", "yes", "no"])
    >>> model.predict([[1, 0]]).tolist()
    ['yes']
    """

    def __init__(
        self,
        *,
        search: str = "guided",
        max_gates: int | None = None,
        functions: Sequence[str] = DEFAULT_FUNCTIONS,
        max_depth: int = 17,
        fitness: str = "weighted",
        miss_weight: float | None = None,
        gate_cost: float = 1.0,
        n_steps: int = 4000,
        n_flips: int | None = None,
        selection: str = "tournament",
        tournament_size: int = 7,
        cutoff: float | None = None,
        proportion: float = 0.8,
        node_choice: str = "koza",
        crossover_rate: float | None = None,
        mutation_rate: float = 0.1,
        n_elites: int = 1,
        population_size: int | None = None,
        generations: int | None = None,
        n_islands: int = 1,
        migration_interval: int = 10,
        n_migrants: int = 2,
        patience: int | None = None,
        fitness_goal: float | None = None,
        max_evaluations: int | None = None,
        max_time: float | None = None,
        configure: Callable[[Toolbox], Any] | None = None,
        callback: Callback | None = None,
        class_weight: ClassWeight = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: int = 0,
    ) -> None:
        self.search = search
        self.max_gates = max_gates
        self.functions = functions
        self.max_depth = max_depth
        self.fitness = fitness
        self.miss_weight = miss_weight
        self.gate_cost = gate_cost
        self.n_steps = n_steps
        self.n_flips = n_flips
        self.selection = selection
        self.tournament_size = tournament_size
        self.cutoff = cutoff
        self.proportion = proportion
        self.node_choice = node_choice
        self.crossover_rate = crossover_rate
        self.mutation_rate = mutation_rate
        self.n_elites = n_elites
        self.population_size = population_size
        self.generations = generations
        self.n_islands = n_islands
        self.migration_interval = migration_interval
        self.n_migrants = n_migrants
        self.patience = patience
        self.fitness_goal = fitness_goal
        self.max_evaluations = max_evaluations
        self.max_time = max_time
        self.configure = configure
        self.callback = callback
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, classes, class_weights = self._check_training_data(X, y)
        recipe, rng = self._recipe(), own_rng(self.random_state)
        settings = Settings.of(self, **BUDGETS[recipe.search])
        tests = Tests.learn(table, classes, rng)
        toolboxes = self._toolboxes(self._bit_table(table, classes, tests, rng), recipe, class_weights)
        runs = evolve_together(
            toolboxes,
            settings,
            rng,
            labels=self.classes_.tolist(),
            callback=self.callback,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
        )
        weighs_nothing = np.bincount(classes) * class_weights < LEAST_ROWS * class_weights[classes].mean()
        codes = [NEVER_FIRES if mute else encode([run.best]) for run, mute in zip(runs, weighs_nothing, strict=True)]
        self._keep_programs(codes, tests)
        self._tiebreak = Tiebreak.learn(self.circuit_.count_votes(table), classes, class_weights)
        self.n_evaluations_ = sum(run.n_evaluations for run in runs)
        self.n_guided_steps_ = int(recipe.n_steps) * sum(run.n_improvements for run in runs)
        return self._finish(combined_history(runs), last_stop_reason(runs))

    def _recipe(self) -> Recipe:
        settings = {field.name: getattr(self, field.name) for field in fields(Recipe)}
        check_count("max_gates", self.max_gates, 0, optional=True)
        if self.max_gates is not None:
            n_classes, reserved = len(self.classes_), gates_for_exactly_one(len(self.classes_))
            if self.max_gates < reserved:
                raise ValueError(
                    f"max_gates={self.max_gates} is too few: with {n_classes} classes, telling whether exactly "
                    f"one program fired takes {reserved} gates"
                )
            settings["max_gates"] = (self.max_gates - reserved) // n_classes
        return Recipe(**settings)

    def _bit_table(self, X: NDArray[Any], classes: NDArray[np.intp], tests: Tests, rng: Random) -> BitTable:
        check_count("n_flips", self.n_flips, 0, optional=True)
        if self.search == "guided" and tests.is_bit.all():
            return noisy_table(X, classes, self.n_flips, rng)
        return BitTable(X, classes, tests)

    def _toolboxes(self, table: BitTable, recipe: Recipe, class_weights: NDArray[np.float64]) -> list[Toolbox]:
        check_function("configure", self.configure)
        pset = primitive_set(len(table.planes), recipe.functions)
        toolboxes = [toolbox_for(table, pset, index, recipe, class_weights) for index in range(len(self.classes_))]
        if self.configure:
            for toolbox in toolboxes:
                configure_within_limits(toolbox, self.configure, recipe)
        return toolboxes

    def _keep_programs(self, codes: list[Code], tests: Tests) -> None:
        """Drop the thresholds that no program reads, and compile."""
        used = np.unique(np.concatenate([np.flatnonzero(tests.is_bit), *(code[code >= 0] for code in codes)]))
        self._tests = tests[used]
        self._codes = [np.where(code >= 0, np.searchsorted(used, code), code).astype(np.int32) for code in codes]
        lists = [code.tolist() for code in self._codes]
        self.circuit_ = Circuit.of_programs(lists, self._tests, bool(tests.is_bit.all()))

    @property
    def programs_(self) -> list[Formula]:
        bits = named_bits(self._tests, self.schema_.feature_names)
        return [Formula(decode(code, bits)) for code in self._codes]

    @property
    def n_gates_(self) -> int:
        return self.circuit_.n_gates

    @property
    def n_comparisons_(self) -> int:
        return self.circuit_.n_comparisons

    def parse(self, formula: str) -> Formula:
        """Read back a formula over the tests that this model's programs use."""
        return parse_formula(formula, named_bits(self._tests, self.schema_.feature_names))

    def votes(self, X: ArrayLike) -> NDArray[np.int32]:
        """(n_rows, n_classes): how many of each class's programs fire."""
        table = self._check_rows(X)
        return self.circuit_.count_votes(table)

    def resolved(self, X: ArrayLike) -> NDArray[np.bool_]:
        """The rows that the circuit settles alone."""
        table = self._check_rows(X)
        return self.circuit_.winners(table) >= 0

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        table = self._check_rows(X)
        winners = self.circuit_.winners(table)
        unresolved = np.flatnonzero(winners < 0)
        if len(unresolved):
            winners[unresolved] = self._tiebreak.likeliest(self.circuit_.count_votes(table.take(unresolved, axis=0)))
        return self.classes_.take(winners)

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Each class's share of the training rows on which the same programs fired."""
        votes = self.votes(X)
        return self._tiebreak.probabilities(votes)

    def summary(self) -> str:
        return circuit_size(self.n_gates_, self.n_comparisons_)

    def _details(self) -> str:
        lines = ["A row is settled when exactly one program is true."]
        if self.schema_.image_shape:
            lines.append("r2c5 is the pixel in row 2, column 5, counted from 0 at the top left.")
        for label, program, n_gates in zip(self.classes_, self.programs_, self.circuit_.gates_by_class(), strict=True):
            lines += ["", f"{printable(label)} ({counted(n_gates, 'gate')}):", indented(str(program))]
        return "\n".join(lines)

    def _to_document(self) -> Document:
        return super()._to_document() | {
            "circuit": self.circuit_.to_document(),
            "tiebreak": self._tiebreak.to_document(),
            "program_tests": self._tests.to_document(),
            "programs": [code.tolist() for code in self._codes],
            "n_evaluations": self.n_evaluations_,
            "n_guided_steps": self.n_guided_steps_,
        }

    def _restore(self, document: Document) -> None:
        super()._restore(document)
        n_classes = len(self.classes_)
        self.circuit_ = Circuit.from_document(document["circuit"], self.n_features_in_, n_classes)
        self._tiebreak = Tiebreak.from_document(document["tiebreak"], n_classes)
        self._tests = Tests.from_document(document["program_tests"], self.n_features_in_)
        self._codes = [
            stored_array({"programs": code}, "programs", (None,), least=NOR, below=len(self._tests)).astype(np.int32)
            for code in document["programs"]
        ]
        whole = all(are_trees(code, np.array([len(code)]), len(self._tests)) for code in self._codes)
        if not whole or len(self._codes) != n_classes:
            raise ValueError("programs must be one whole tree per class")
        self.n_evaluations_ = stored_count(document, "n_evaluations")
        self.n_guided_steps_ = stored_count(document, "n_guided_steps")
