"""The POE model as a scikit-learn classifier: evolve a grammar, grow its network, train it."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import fields
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from deap.base import Toolbox
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from jingpac.core.estimator import ClassWeight, stores_parameters
from jingpac.core.files import PathLike
from jingpac.core.parameters import check_count, check_number
from jingpac.core.randomness import Seed
from jingpac.core.stopping import INTERRUPTED
from jingpac.core.stored import Document, stored_count, stored_floats
from jingpac.core.text import counted
from jingpac.evolution.checkpoint import open_checkpoint
from jingpac.evolution.loop import Callback, evolve_together
from jingpac.evolution.run import Run
from jingpac.evolution.settings import Settings
from jingpac.evolution.toolbox import configured
from jingpac.lsystem.code import to_graph
from jingpac.lsystem.codec import GenomeCodec
from jingpac.lsystem.front import Trial, pareto_front
from jingpac.lsystem.grammar import Grammar
from jingpac.lsystem.problem import NetworkProblem, Recipe
from jingpac.lsystem.toolbox import inherited_trials, toolbox_for
from jingpac.nn.losses import class_probabilities
from jingpac.nn.models import NetworkClassifier
from jingpac.nn.network import Network


class Grown(NamedTuple):
    """A grammar, its trained network, and the error that the search saw."""

    grammar: Grammar
    network: Network
    error: float

    @classmethod
    def of(cls, trial: Trial, problem: NetworkProblem, one_of: int = 1) -> Self:
        return cls(problem.grammar(trial.codons), problem.network(trial.codons, one_of), trial.error)

    def to_document(self) -> Document:
        return {"grammar": self.grammar.to_document(), "network": self.network.to_document(), "error": self.error}

    @classmethod
    def from_document(cls, document: Document, n_inputs: int, n_outputs: int) -> Self:
        grammar = Grammar.from_document(document["grammar"])
        network = Network.from_document(document["network"], n_inputs, n_outputs)
        if not np.array_equal(to_graph(grammar.code).links, network.links):
            raise ValueError("the grammar does not grow the network that is stored with it")
        return cls(grammar, network, float(stored_floats(document, "error", ())))


@stores_parameters
class LSystemClassifier(NetworkClassifier):
    """Evolves L-systems that grow small neural networks, and keeps the one with the least error for its size.

    Fitness is `error + unit_cost * hidden units + link_cost * links`. Inputs are scaled for you.

    Parameters
    ----------
    unit_cost : float, default=0.002
        The price of a hidden unit, as error.
    link_cost : float, optional
        The price of a link. By default, linking every input to every output costs 0.002 in all.
    max_hidden : int, default=16
        A hard limit on the hidden units.
    n_folds : int, optional
        With 1, the error is the share of training rows that are wrong. With more, it is the Brier score of rows
        held back in turn. By default 3; but 1 for a complete truth table, or for fewer than 20 rows.
    n_starts : int, optional
        Random starts for each network and fold: by default 1, or up to 64 with a single fold.
    max_epochs : int, optional
        Rprop epochs from each start: by default 100, or 400 with a single fold.
    weight_decay : float, optional
        Half this, times the squared weights, is added to the summed loss: by default 1, or 0 with a single fold.
    population_size : int, default=30
        Genomes on each island.
    generations : int, default=30
        Generations after the random start.
    crossover_rate : float, default=0.5
        The chance that two parents swap genes.
    mutation_rate : float, default=0.9
        The chance that a child is mutated.
    n_elites : int, default=2
        The best genomes, carried over unchanged.
    n_islands : int, default=1
        Populations.
    migration_interval : int, default=10
        Generations between exchanges among islands.
    n_migrants : int, default=2
        Genomes that each island sends to the next.
    patience : int, default=10
        End after this many generations without a new best; None never does.
    fitness_goal : float, optional
        End once the fitness is this low.
    max_evaluations : int, optional
        A hard limit on `n_evaluations_`.
    max_time : float, optional
        End after the generation in which this many seconds of search have passed.
    configure : callable, optional
        Called with the DEAP toolbox before the run, to register other operators or another `evaluate`.
    callback : callable, optional
        Called with a `Generation` after each one; a true result ends the run.
    class_weight : dict or "balanced", optional
        The weight of each class's rows.
    checkpoint : str, optional
        A folder in which the search keeps its state. The same fit, run again, goes on from there.
    n_jobs : int, optional
        Islands that evolve at once. It never changes the model.
    random_state : int, optional
        One seed gives one model.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    network_ : the `Network`, which takes unscaled rows and gives each class's score.
    code_ : its string code.
    grammar_ : the `Grammar` that writes the code.
    error_ : its error in the search.
    front_ : DataFrame of the run's networks that no other beats on error, units and links at once; see `pick`.
    n_evaluations_ : genomes scored.
    history_ : DataFrame with a row per generation.
    stop_reason_ : what ended the search.

    Examples
    --------
    >>> from jingpac import LSystemClassifier
    >>> model = LSystemClassifier(random_state=0).fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> model.network_
    <Network: 2 inputs, 1 hidden, 1 outputs, 5 links>
    """

    unit_cost: float = 0.002
    link_cost: float | None = None
    max_hidden: int = 16
    n_folds: int | None = None
    n_starts: int | None = None
    max_epochs: int | None = None
    weight_decay: float | None = None
    population_size: int = 30
    generations: int = 30
    crossover_rate: float = 0.5
    mutation_rate: float = 0.9
    n_elites: int = 2
    n_islands: int = 1
    migration_interval: int = 10
    n_migrants: int = 2
    patience: int | None = 10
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
        recipe = Recipe(**{field.name: getattr(self, field.name) for field in fields(Recipe)})
        settings = Settings.of(self)
        checkpoint, rng = open_checkpoint(self, self.checkpoint)
        problem = NetworkProblem(table, classes, class_weights, recipe, rng)
        toolbox = toolbox_for(problem)
        configured(toolbox, self.configure)
        (run,) = evolve_together(
            [toolbox],
            settings,
            rng,
            callback=self.callback,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
            checkpoint=checkpoint,
            codec=GenomeCodec(),
        )
        self.n_evaluations_ = run.n_evaluations
        self._front: list[Grown] = []
        try:
            self._keep_networks(run, problem)
        except KeyboardInterrupt:
            if not self._front:
                self._keep_best(problem.trial(run.best), problem)
            return self._finish(run.history, INTERRUPTED)
        return self._finish(run.history, str(run.stop_reason))

    def _keep_best(self, best: Trial, problem: NetworkProblem) -> None:
        self._adopt(Grown.of(best, problem))
        self._front = [self._chosen]

    def _keep_networks(self, run: Run, problem: NetworkProblem) -> None:
        """Train the best network for use, and then the rest of the front."""
        best, population = problem.trial(run.best), run.population
        self._keep_best(best, problem)
        if run.stop_reason == INTERRUPTED:
            return
        # A foreign `evaluate` hands down no front.
        unseen = [problem.trial(genome) for genome in population if not getattr(genome, "front", ())]
        front = pareto_front([best, *inherited_trials([run.best, *population]), *unseen])
        self._front = [self._chosen if trial is best else Grown.of(trial, problem, len(front)) for trial in front]

    def _adopt(self, chosen: Grown) -> None:
        self.grammar_, self.network_, self.error_ = chosen
        self.code_ = chosen.grammar.code

    @property
    def _chosen(self) -> Grown:
        return Grown(self.grammar_, self.network_, self.error_)

    @property
    def front_(self) -> pd.DataFrame:
        rows = [(error, network.n_hidden, network.n_links, grammar.code) for grammar, network, error in self._front]
        return pd.DataFrame(rows, columns=["error", "n_hidden", "n_links", "code"])

    def pick(self, row: int) -> Self:
        """A copy of this model that uses the trained network in that row of `front_`."""
        check_is_fitted(self)
        check_count("row", row, -len(self._front))
        check_number("row", row, -len(self._front), len(self._front) - 1)
        twin = deepcopy(self)
        twin._adopt(twin._front[row])
        return twin

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        return class_probabilities(self._scores(X))

    def _details(self) -> str:
        steps = [f"{step}: {' '.join(filter(None, words))}" for step, words in enumerate(self.grammar_.derivation())]
        sections = {
            f"derivation, {counted(self.grammar_.n_steps, 'step')}": steps,
            "code": [self.code_],
            "front of error against size": self.front_.drop(columns="code").round(4).to_string().splitlines(),
        }
        blocks = ["\n    ".join([title, *lines]) for title, lines in sections.items()]
        return "\n\n".join([str(self.grammar_), *blocks, f"network\n{super()._details()}"])

    def _to_document(self) -> Document:
        front = [member.to_document() for member in self._front]
        own = {"code": self.code_, "front": front, "n_evaluations": self.n_evaluations_}
        return super()._to_document() | self._chosen.to_document() | own

    def _restore(self, document: Document) -> None:
        super()._restore(document)
        ends = self.n_features_in_, self._n_outputs
        self._adopt(Grown.from_document(document, *ends))
        self._front = [Grown.from_document(member, *ends) for member in document["front"]]
        if not self._front or document["code"] != self.code_:
            raise ValueError("the front is empty, or the code is not the one that the grammar writes")
        self.n_evaluations_ = stored_count(document, "n_evaluations")
