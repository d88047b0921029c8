"""A program per class, as a scikit-learn classifier."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
from deap.base import Toolbox
from numpy.typing import ArrayLike, NDArray

from jingpac.core.estimator import Classifier, ClassWeight, stores_parameters
from jingpac.core.files import PathLike
from jingpac.core.parameters import check_choice, check_count, check_number
from jingpac.core.randomness import Seed
from jingpac.core.stored import Document, stored_count
from jingpac.core.text import counted, indented, printable
from jingpac.evolution.checkpoint import open_checkpoint
from jingpac.evolution.loop import Callback, evolve_together
from jingpac.evolution.run import Run, combined_history, last_stop_reason
from jingpac.evolution.settings import Settings
from jingpac.gp.circuit import Circuit, circuit_size
from jingpac.gp.codec import codec_for
from jingpac.gp.committee import MOST_PROGRAMS
from jingpac.gp.copies import check_image_shape
from jingpac.gp.familiarity import Familiarity
from jingpac.gp.formula import Formula, count_name, named_bits, parse_formula
from jingpac.gp.plan import Plan
from jingpac.gp.planes import XOR, Code
from jingpac.gp.primitives import DEFAULT_FUNCTIONS, decode, encode
from jingpac.gp.reader import Reader
from jingpac.gp.simplify import simplified
from jingpac.gp.tiebreak import Tiebreak
from jingpac.gp.toolbox import Recipe
from jingpac.gp.voting import Ballot

# A class that `class_weight` shrinks below this many rows is never the answer.
LEAST_ROWS, NEVER_FIRES = 0.01, np.array([XOR, 0, 0], np.int32)
BUDGETS = {
    "guided": {"population_size": 12, "generations": 20, "crossover_rate": 0.3},
    "classic": {"population_size": 500, "generations": 100, "crossover_rate": 0.9},
    "committee": {"population_size": 1, "generations": 9, "crossover_rate": 0.3},
}


@stores_parameters
class GPClassifier(Classifier):
    """Evolves one Boolean program per class, and compiles them into a circuit.

    When exactly one program fires, its class is the answer. Otherwise the answer is the class that was
    likeliest in training when the same programs fired. Columns that are not bits become `x > threshold` tests.

    Parameters
    ----------
    search : {"guided", "classic"}, default="guided"
        "classic" is Koza's genetic programming. "guided" adds a compiled local search, and a price on gates.
    n_programs : int, default=1
        Programs per class. Above 1 they form a boosted committee, and the class with the most votes wins.
    max_gates : int, optional
        A hard limit on `n_gates_`.
    image_shape : (height, width), optional
        The columns are pixels in reading order: also train on copies shifted by one pixel.
    margin : int, optional
        The lead in votes with which a committee settles a row: by default 2 for 15 programs, and 4 for 63.
    functions : list of str, default=("and", "or", "xor", "not")
        The gates that programs may use; "nand" and "nor" are also known.
    max_depth : int, default=17
        The greatest height of a tree.
    fitness : {"weighted", "accuracy"}, default="weighted"
        "weighted" prices a false negative at `miss_weight` false positives; "accuracy" prices both alike.
    miss_weight : float, optional
        For single programs. In guided search 1.5 by default, or more on readings of over 7 classes; in classic search,
        negatives / positives.
    gate_cost : float, default=1.0
        Guided search: scales the price of a gate. More gives smaller circuits, less a closer fit.
    n_steps : int, optional
        Guided search: steps in each burst. By default 3000 on bits, 500 to 3000 on readings, and 120 in a committee.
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
        Programs per class and island: by default 12 in guided search, 500 in classic search, and one committee.
    generations : int, optional
        By default 20 in guided search, 100 in classic search, and 9 for a committee: a pass over its programs each.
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
    checkpoint : str, optional
        A folder in which the search keeps its state. The same fit, run again, goes on from there.
    n_jobs : int, optional
        Classes and islands that evolve at once. It never changes the model.
    random_state : int, optional
        One seed gives one model.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    programs_ : list of `deap.gp.PrimitiveTree`, `n_programs` for each of `classes_` in turn; each prints as a formula.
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

    search: str = "guided"
    n_programs: int = 1
    max_gates: int | None = None
    image_shape: tuple[int, int] | None = None
    margin: int | None = None
    functions: Sequence[str] = DEFAULT_FUNCTIONS
    max_depth: int = 17
    fitness: str = "weighted"
    miss_weight: float | None = None
    gate_cost: float = 1.0
    n_steps: int | None = None
    n_flips: int | None = None
    selection: str = "tournament"
    tournament_size: int = 7
    cutoff: float | None = None
    proportion: float = 0.8
    node_choice: str = "koza"
    crossover_rate: float | None = None
    mutation_rate: float = 0.1
    n_elites: int = 1
    population_size: int | None = None
    generations: int | None = None
    n_islands: int = 1
    migration_interval: int = 10
    n_migrants: int = 2
    patience: int | None = None
    fitness_goal: float | None = None
    max_evaluations: int | None = None
    max_time: float | None = None
    configure: Callable[[Toolbox], Any] | None = None
    callback: Callback | None = None
    class_weight: ClassWeight = None
    checkpoint: PathLike | None = None
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: int = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, classes, class_weights = self._check_training_data(X, y)
        ballot = self._ballot()
        image_shape = check_image_shape(self.image_shape, table.shape[1])
        recipe, settings = self._recipe_and_settings()
        checkpoint, rng = open_checkpoint(self, self.checkpoint)
        plan = Plan.of(table, classes, recipe, ballot, image_shape, self.n_flips, rng)
        toolboxes = plan.toolboxes(class_weights, self.configure)
        runs = evolve_together(
            toolboxes,
            settings,
            rng,
            labels=self.classes_.tolist() if ballot.n_programs == 1 else None,
            callback=self.callback,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
            checkpoint=checkpoint,
            codec=codec_for(toolboxes[0], plan.recipe.limits),
        )
        familiarity = Familiarity.learn(table, bool(image_shape), plan.terminals.bits_only)
        class_rows = np.bincount(classes) * class_weights / class_weights[classes].mean()
        self._reader = Reader.compiled(self._best_codes(runs, class_rows), plan.terminals, ballot, familiarity)
        if ballot.n_programs == 1:
            self._reader = replace(
                self._reader, tiebreak=Tiebreak.learn(self._reader.votes(table), classes, class_weights)
            )
        self.schema_ = replace(self.schema_, image_shape=image_shape)
        if image_shape and plan.terminals.bits_only:
            self.schema_ = replace(self.schema_, polarity="light")
        self.n_evaluations_ = sum(run.n_evaluations for run in runs)
        steps_per_improvement = plan.recipe.steps * ballot.n_members // len(runs)
        self.n_guided_steps_ = steps_per_improvement * sum(run.n_improvements for run in runs)
        history = combined_history(runs) if ballot.n_programs == 1 else runs[0].history
        return self._finish(history, last_stop_reason(runs))

    def _ballot(self) -> Ballot:
        check_count("n_programs", self.n_programs)
        check_number("n_programs", self.n_programs, 1, MOST_PROGRAMS)
        check_count("margin", self.margin, 0, optional=True)
        margin = 1 + round(self.n_programs**0.5 / 3) if self.margin is None else self.margin
        return Ballot(len(self.classes_), int(self.n_programs), int(margin))

    def _recipe_and_settings(self) -> tuple[Recipe, Settings]:
        check_choice("search", self.search, ("guided", "classic"))
        check_count("n_flips", self.n_flips, 0, optional=True)
        if self.n_programs > 1 and self.search != "guided":
            raise ValueError('n_programs above 1 needs search="guided": committees are boosted by the guided step')
        recipe = Recipe(**{field.name: getattr(self, field.name) for field in fields(Recipe)})
        return recipe, Settings.of(self, **BUDGETS["committee" if self.n_programs > 1 else self.search])

    def _best_codes(self, runs: list[Run], class_rows: NDArray[np.float64]) -> list[Code]:
        programs = runs[0].best if self.n_programs > 1 else [run.best for run in runs]
        codes = [encode([program]) for program in programs]
        if self.configure is None:  # A user's own objective may care for a tree's very shape.
            codes = [np.array(simplified(code.tolist()), np.int32) for code in codes]
        if self.n_programs == 1:
            codes = [NEVER_FIRES if rows < LEAST_ROWS else code for code, rows in zip(codes, class_rows, strict=True)]
        return codes

    @property
    def programs_(self) -> list[Formula]:
        bits = named_bits(self._reader.terminals, self.schema_.feature_names)
        return [Formula(decode(code, bits)) for code in self._reader.codes]

    def programs_of(self, label: Any) -> list[Formula]:
        """The programs that vote for the class `label`. Two classes share one committee."""
        ballot = self._reader.ballot
        if label not in self.classes_.tolist():
            raise ValueError(f"{label!r} is not one of the model's classes")
        start = self.classes_.tolist().index(label) % ballot.n_groups * ballot.n_programs
        return self.programs_[start : start + ballot.n_programs]

    @property
    def circuit_(self) -> Circuit:
        return self._reader.circuit

    @property
    def n_gates_(self) -> int:
        return self.circuit_.n_gates

    @property
    def n_comparisons_(self) -> int:
        return self.circuit_.n_comparisons

    @property
    def margin_(self) -> int:
        return self._reader.ballot.margin

    def parse(self, formula: str) -> Formula:
        """Read back a formula over the tests that this model's programs use."""
        return parse_formula(formula, named_bits(self._reader.terminals, self.schema_.feature_names))

    def votes(self, X: ArrayLike) -> NDArray[np.int32]:
        """(n_rows, n_classes): how many of each class's programs fire."""
        table = self._check_rows(X)
        return self._reader.votes(table)

    def resolved(self, X: ArrayLike) -> NDArray[np.bool_]:
        """The rows that the circuit settles alone."""
        table = self._check_rows(X)
        return self.circuit_.winners(table) >= 0

    def _class_indices(self, X: ArrayLike) -> NDArray[np.integer[Any]]:
        table = self._check_rows(X)
        return self._reader.answers(table)

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """A committee's softmax; or each class's share of the training rows on which the same programs fired."""
        table = self._check_rows(X)
        return self._reader.probabilities(table)

    def confidence(self, X: ArrayLike) -> NDArray[np.float64]:
        """From 0 to 1. It is 0 for blank or noisy images, and for rows that single programs leave open."""
        table = self._check_rows(X)
        return self._reader.confidence(table)

    def summary(self) -> str:
        return circuit_size(self.n_gates_, self.n_comparisons_)

    def _details(self) -> str:
        ballot, names, programs = self._reader.ballot, self.schema_.feature_names, self.programs_
        lines = ["A row is settled when exactly one program is true."]
        if ballot.n_programs > 1:
            lines = [f"Each true program is a vote. A row is settled by a lead of {counted(ballot.margin, 'vote')}."]
        if ballot.n_groups == 1:
            lines.append(f"Each false program is a vote for {printable(self.classes_[0])}.")
        if self.schema_.image_shape and names[0] == "r0c0":
            lines.append("r2c5 is the pixel in row 2, column 5, counted from 0 at the top left.")
        if counted_bits := ["not " * (bit & 1) + printable(names[bit >> 1]) for bit in self._reader.terminals.counted]:
            lines.append(f"{count_name(names)} is how many of these are true: {', '.join(counted_bits)}.")
        groups = zip(self.classes_[-ballot.n_groups :], self.circuit_.gates_by_class(), strict=True)
        for index, (label, n_gates) in enumerate(groups):
            lines += ["", f"{printable(label)} ({counted(n_gates, 'gate')}):"]
            own = programs[index * ballot.n_programs : (index + 1) * ballot.n_programs]
            lines += [indented("+ " * (len(own) > 1) + str(program)) for program in own]
        return "\n".join(lines)

    def _to_document(self) -> Document:
        work = {"n_evaluations": self.n_evaluations_, "n_guided_steps": self.n_guided_steps_}
        return super()._to_document() | self._reader.to_document() | work

    def _restore(self, document: Document) -> None:
        super()._restore(document)
        self._reader = Reader.from_document(document, self.n_features_in_, len(self.classes_))
        self.n_evaluations_ = stored_count(document, "n_evaluations")
        self.n_guided_steps_ = stored_count(document, "n_guided_steps")
