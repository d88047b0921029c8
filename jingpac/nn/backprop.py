"""A layered network trained by backpropagation, as a scikit-learn classifier."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jingpac.core.blas import one_blas_thread
from jingpac.core.estimator import Classifier, ClassWeight
from jingpac.core.parameters import check_choice, check_count, check_function, check_number, check_positive
from jingpac.core.progress import progress_bar
from jingpac.core.randomness import Seed, own_rng
from jingpac.core.stopping import INTERRUPTED, StopRules, Watch
from jingpac.core.stored import Document
from jingpac.core.vectors import Floats
from jingpac.nn.losses import Labels, class_probabilities, likeliest_classes, n_outputs_for
from jingpac.nn.minibatch import Schedule, minibatch_epochs
from jingpac.nn.network import Network, kernel_table
from jingpac.nn.start import input_scaling, randomise
from jingpac.nn.text import describe_network, network_size

FEWEST_EPOCHS, FEWEST_STEPS = 20, 600
# Many columns back each other up, and gain from noise; a few carry detail that it would blur.
NOISE_PER_COLUMN, MOST_NOISE = 0.006, 0.6


class BackpropClassifier(Classifier):
    """A multilayer perceptron that scales its own inputs, trained by a compiled minibatch loop.

    Parameters
    ----------
    hidden_layer_sizes : list of int, default=(100,)
        Units in each hidden layer.
    activation : {"relu", "tansig", "logsig", "gaussian", "linear"}, default="relu"
        The hidden units' function; scikit-learn's names are understood too.
    solver : {"auto", "adam"}, default="auto"
        The training method.
    max_epochs : int, optional
        By default 20, or as many as give a small table 600 steps.
    error_goal : float, optional
        Stop once the mean cross-entropy of an epoch is this low.
    learning_rate : float, default=0.01
        The first step size; it falls to zero over `max_epochs`.
    batch_size : int, default=64
        Rows in each step.
    weight_decay : float, default=0.2
        Shrinks the weights at each step, in proportion to the step size.
    input_noise : float, optional
        Noise added to the scaled inputs in training. By default it grows with the columns, up to 0.6.
    patience : int, optional
        Stop after this many epochs without a lower error.
    max_time : float, optional
        Stop after the epoch in which this many seconds have passed.
    callback : callable, optional
        Called with each epoch's row of the history; a true result ends training.
    class_weight : dict or "balanced", optional
        The weight of each class's rows.
    random_state : int, optional
        One seed gives one model.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    network_ : the `Network`, which takes unscaled rows and gives each class's score.
    history_ : DataFrame with the error of each epoch.
    stop_reason_ : what ended training.
    """

    def __init__(
        self,
        *,
        hidden_layer_sizes: Sequence[int] | int = (100,),
        activation: str = "relu",
        solver: str = "auto",
        max_epochs: int | None = None,
        error_goal: float | None = None,
        learning_rate: float = 0.01,
        batch_size: int = 64,
        weight_decay: float = 0.2,
        input_noise: float | None = None,
        patience: int | None = None,
        max_time: float | None = None,
        callback: Callable[[dict[str, Any]], Any] | None = None,
        class_weight: ClassWeight = None,
        random_state: Seed = None,
        verbose: int = 0,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.max_epochs = max_epochs
        self.error_goal = error_goal
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.weight_decay = weight_decay
        self.input_noise = input_noise
        self.patience = patience
        self.max_time = max_time
        self.callback = callback
        self.class_weight = class_weight
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, classes, class_weights = self._check_training_data(X, y)
        schedule, rng = self._schedule(len(table)), own_rng(self.random_state)
        self.network_ = self._new_network(n_outputs_for(len(self.classes_)))
        self.network_.scaling = input_scaling(table)
        randomise(self.network_, rng)
        labels = Labels(classes.astype(np.int64), class_weights / class_weights[classes].mean())
        watch = self._follow(minibatch_epochs(self.network_, kernel_table(table), labels, schedule, rng), schedule)
        return self._finish(watch.history(), str(watch.reason))

    def _schedule(self, n_rows: int) -> Schedule:
        check_choice("solver", self.solver, ("auto", "adam"))
        check_count("max_epochs", self.max_epochs, optional=True)
        check_count("batch_size", self.batch_size)
        check_positive("learning_rate", self.learning_rate)
        check_number("weight_decay", self.weight_decay, 0)
        check_number("input_noise", self.input_noise, 0, optional=True)
        n_epochs = self.max_epochs or max(FEWEST_EPOCHS, FEWEST_STEPS // -(-n_rows // self.batch_size))
        noise = (
            min(MOST_NOISE, NOISE_PER_COLUMN * self.n_features_in_) if self.input_noise is None else self.input_noise
        )
        rates = map(float, (self.learning_rate, self.weight_decay, noise))
        return Schedule(int(min(self.batch_size, n_rows)), int(n_epochs), *rates)

    def _new_network(self, n_outputs: int) -> Network:
        sizes = np.atleast_1d(np.array(self.hidden_layer_sizes, dtype=object)).tolist()
        for size in sizes:
            check_count("each of hidden_layer_sizes", size)
        return Network.layered([self.n_features_in_, *sizes, n_outputs], [self.activation] * len(sizes) + ["linear"])

    def _follow(self, epochs: Iterator[tuple[float, Floats]], schedule: Schedule) -> Watch:
        """Run the epochs under the stopping rules, and leave the best weights in `network_`."""
        check_number("error_goal", self.error_goal, 0, optional=True)
        check_count("patience", self.patience, optional=True)
        check_positive("max_time", self.max_time, optional=True)
        check_function("callback", self.callback)
        rules = StopRules(schedule.n_epochs, self.patience, self.error_goal, self.max_time, "max_epochs", "error_goal")
        watch, best_error, best = Watch(rules), math.inf, None
        try:
            with one_blas_thread(), progress_bar("training", rules.max_steps, self.verbose) as update:
                for epoch, (error, parameters) in enumerate(epochs, 1):
                    if not (math.isfinite(error) and np.isfinite(parameters).all()):
                        raise ValueError(f"training diverged in epoch {epoch}; lower learning_rate")
                    if improved := error < best_error:
                        best_error, best = error, parameters.copy()
                    row = {"epoch": epoch, "error": error}
                    watch.record(row, step=epoch, improved=improved, at_goal=error <= (rules.goal or -1))
                    update(epoch, f"epoch {epoch}, error {error:.4g}")
                    if self.callback and self.callback(dict(row)):
                        watch.stop("callback")
                    if watch.reason:
                        break
        except KeyboardInterrupt:
            if best is None:
                raise
            watch.reason = INTERRUPTED
        self.network_.set_parameters(parameters if best is None else best)
        return watch

    def _scores(self, X: ArrayLike) -> Floats:
        table = self._check_rows(X)
        return self.network_(table)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        scores = self._scores(X)
        return self.classes_.take(likeliest_classes(scores))

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        return class_probabilities(self._scores(X))

    def summary(self) -> str:
        return network_size(self.network_)

    def _details(self) -> str:
        return describe_network(self.network_, self.schema_.feature_names)

    def _to_document(self) -> Document:
        return super()._to_document() | {"network": self.network_.to_document()}

    def _restore(self, document: Document) -> None:
        super()._restore(document)
        n_outputs = n_outputs_for(len(self.classes_))
        self.network_ = Network.from_document(document["network"], self.n_features_in_, n_outputs)
