"""Layered networks trained by backpropagation, as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jingpac.core.estimator import ClassWeight, stores_parameters
from jingpac.core.parameters import check_count
from jingpac.core.randomness import Seed, own_rng
from jingpac.nn.activations import activation_code
from jingpac.nn.holdout import held_out_share, hold_out
from jingpac.nn.losses import class_probabilities
from jingpac.nn.models import NetworkClassifier, NetworkModel, NetworkRegressor
from jingpac.nn.network import Network
from jingpac.nn.start import input_scaling, randomise
from jingpac.nn.stopping import Callback, Limits
from jingpac.nn.training import Method, fit_network

PARAMETERS = """
    Parameters
    ----------
    hidden_layer_sizes : list of int, default=(100,)
        Units in each hidden layer.
    activation : {"relu", "tansig", "logsig", "gaussian", "linear", "hardlim"}, default="relu"
        The hidden units' function, or a list with one for each layer; scikit-learn's names are understood too.
    solver : {"auto", "adam", "lm", "rprop", "quickprop", "momentum", "gd"}, default="auto"
        "auto" takes Levenberg-Marquardt ("lm") for a small problem, and Adam otherwise.
    max_epochs : int, optional
        By default 100 for "lm", about 20 for Adam (more on a small table), and 1,000 for the others.
    error_goal : float, optional
        Stop once the mean training error is this low. Default weight decay and noise are then left out.
    learning_rate : float, optional
        The first step size; by default the solver's own. Adam's falls to zero over `max_epochs`.
    batch_size : int, optional
        Rows in each of Adam's steps: 64, or 128 on a large table. The other solvers use all rows.
    weight_decay : float, optional
        Pulls the weights towards zero. By default "auto" and "adam" choose it, and the others have next to none.
    input_noise : float, optional
        Noise that Adam adds to the scaled inputs. A classifier's default grows with the columns, up to 0.6.
    early_stopping : bool, default=False
        Hold rows out, stop when their error no longer falls, and keep the weights that were best on them.
    validation_fraction : float, default=0.2
        The share of rows that `early_stopping` holds out.
    patience : int, optional
        Stop after this many epochs without a lower error; the validation error, if there is one.
    max_time : float, optional
        Stop soon after this many seconds.
    callback : callable, optional
        Called with the latest row of the history; a true result ends training.
    check_every : int, default=1
        Epochs between calls of `callback`, and between measurements of the validation error.
    random_state : int, optional
        One seed gives one model.
    verbose : int, default=0
        Show a progress bar.
"""
CLASS_WEIGHT = """    class_weight : dict or "balanced", optional
        The weight of each class's rows.
"""
ATTRIBUTES = """
    Attributes
    ----------
    network_ : the `Network`, which takes unscaled rows.
    solver_ : the solver that was used.
    history_ : DataFrame with the error of each epoch.
    stop_reason_ : what ended training.
    """


@stores_parameters
class Backprop(NetworkModel):
    hidden_layer_sizes: Sequence[int] | int = (100,)
    activation: str | Sequence[str] = "relu"
    solver: str = "auto"
    max_epochs: int | None = None
    error_goal: float | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    weight_decay: float | None = None
    input_noise: float | None = None
    early_stopping: bool = False
    validation_fraction: float = 0.2
    patience: int | None = None
    max_time: float | None = None
    callback: Callback | None = None
    check_every: int = 1
    random_state: Seed = None
    verbose: int = 0

    def fit(self, X: ArrayLike, y: ArrayLike, X_val: ArrayLike | None = None, y_val: ArrayLike | None = None) -> Self:
        """`X_val` and `y_val` are validation rows of your own; they turn early stopping on."""
        rows, rng = self._training_rows(X, y), own_rng(self.random_state)
        method = Method(
            self.solver, self.max_epochs, self.learning_rate, self.weight_decay, self.batch_size, self.input_noise
        )
        limits = Limits(self.error_goal, self.patience, self.max_time, self.callback, self.check_every, self.verbose)
        network, share = self._new_network(), held_out_share(self.early_stopping, self.validation_fraction)
        network.scaling = input_scaling(rows.X)
        randomise(network, rng)
        if not (validation := self._validation_rows(rows, X_val, y_val)):
            rows, validation = hold_out(rows, share, rng)
        watch = fit_network(network, rows, validation, method, limits, rng, self._error_unit)
        self.network_, self.solver_ = self._in_user_units(network), method.solver_for(network, rows)
        return self._finish(watch.history(), str(watch.reason))

    def _new_network(self) -> Network:
        sizes = np.atleast_1d(np.array(self.hidden_layer_sizes, dtype=object)).tolist()
        for size in sizes:
            check_count("each of hidden_layer_sizes", size)
        names = np.atleast_1d(np.array(self.activation, dtype=object)).tolist()
        for name in names:
            activation_code(name)
        if len(names) not in (1, len(sizes)):
            raise ValueError(f"activation must be one name, or one for each of {len(sizes)} layers, not {len(names)}")
        hidden = names * len(sizes) if len(names) == 1 else names
        return Network.layered([self.n_features_in_, *sizes, self._n_outputs], [*hidden, "linear"])


class BackpropRegressor(Backprop, NetworkRegressor):
    __doc__ = f"""A multilayer perceptron that scales its own inputs and targets. Its error is the mean squared error.
{PARAMETERS}{ATTRIBUTES}"""


@stores_parameters
class BackpropClassifier(Backprop, NetworkClassifier):
    __doc__ = f"""A multilayer perceptron that scales its own inputs. Its error is the mean cross-entropy.
{PARAMETERS}{CLASS_WEIGHT}{ATTRIBUTES}"""

    class_weight: ClassWeight = None

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        return class_probabilities(self._scores(X))
