"""Cascade-correlation as scikit-learn estimators."""

import copy
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_classifier

from jingpac.core.blas import one_blas_thread
from jingpac.core.estimator import ClassWeight, stores_parameters
from jingpac.core.parameters import check_choice, check_count, check_number, check_switch
from jingpac.core.randomness import Seed, own_rng
from jingpac.core.stored import Document
from jingpac.nn.activations import LINEAR, TANSIG, activation_code
from jingpac.nn.cascade.grove import Grove
from jingpac.nn.cascade.growth import Recipe, margins
from jingpac.nn.cascade.shape import Cascade, mean_of
from jingpac.nn.holdout import held_out_share
from jingpac.nn.losses import class_probabilities
from jingpac.nn.models import NetworkClassifier, NetworkModel, NetworkRegressor
from jingpac.nn.network import Network
from jingpac.nn.start import input_scaling
from jingpac.nn.stopping import Callback, Limits
from jingpac.nn.training import Rows

SHARPNESS = 3.0  # Turns scores that aim at 1 and -1 into log odds.

PARAMETERS = """
    Parameters
    ----------
    solver : {"auto", "quickprop"}, default="auto"
        "quickprop" is the published form. "auto" fits outputs by Newton's method and races candidates under Rprop.
    max_hidden : int, default=50
        The most hidden units in each network.
    n_candidates : int, optional
        Units trained for each place, of which the best is kept: 64, or 8 for "quickprop".
    activation : {"tansig", "logsig", "gaussian", "relu"}, default="tansig"
        The hidden units' function.
    max_epochs : int, optional
        The most epochs in one phase of training: 96, or 200 for "quickprop".
    polish_epochs : int, default=0
        Epochs of Levenberg-Marquardt on all weights after each unit. Slower, and gives fewer units.
    n_starts : int, default=1
        Grow each network this many times and keep the best: the smallest that reaches the goal, or the least error.
    n_networks : int, default=1
        Grow this many networks, and average their outputs; a classifier's pass through tanh first.
    early_stopping : bool, default=True
        Hold rows out, and keep only the units that help on them. Turn it off for data with no noise.
    validation_fraction : float, default=0.2
        The share of rows that `early_stopping` holds out.
    patience : int, optional
        Stop after this many units without a lower error; by default 8 if there are validation rows.
    error_goal : float, optional
        Stop once the mean squared error is this low. Without it, a classifier stops when every row is right and sure.
    max_time : float, optional
        Stop after the unit in which this many seconds have passed.
    callback : callable, optional
        Called after each unit with its row of the history and, under "model", the model so far. True ends training.
    warm_start : bool, default=False
        Let `fit` grow the fitted networks further.
    random_state : int, optional
        One seed gives one model.
    verbose : int, default=0
        1 shows a progress bar, and 2 a line for each unit as well.
"""
CLASSIFIER_PARAMETERS = """    unsure_band : float, default=0.2
        An answer nearer than this to a tie is unsure, and counts as wrong in training. Outputs aim at 1 and -1.
    class_weight : dict or "balanced", optional
        The weight of each class's rows.
"""
ATTRIBUTES = """
    Attributes
    ----------
    network_ : the `Network`, which takes unscaled rows; for several, one that gives their mean.
    networks_ : each of the networks.
    history_ : DataFrame with a row for each size of each network.
    stop_reason_ : what ended the last network's growth.
    """


@stores_parameters
class CascadeModel(NetworkModel):
    solver: str = "auto"
    max_hidden: int = 50
    n_candidates: int | None = None
    activation: str = "tansig"
    max_epochs: int | None = None
    polish_epochs: int = 0
    n_starts: int = 1
    n_networks: int = 1
    early_stopping: bool = True
    validation_fraction: float = 0.2
    patience: int | None = None
    error_goal: float | None = None
    max_time: float | None = None
    callback: Callback | None = None
    warm_start: bool = False
    random_state: Seed = None
    verbose: int = 0

    def fit(self, X: ArrayLike, y: ArrayLike, X_val: ArrayLike | None = None, y_val: ArrayLike | None = None) -> Self:
        """`X_val` and `y_val` are validation rows of your own, used instead of holding any out."""
        recipe, share = self._recipe(), held_out_share(self.early_stopping, self.validation_fraction)
        limits = Limits(self.error_goal, self.patience, self.max_time, self.callback, verbose=self.verbose)
        rng = own_rng(self.random_state)
        earlier = copy.copy(self) if self.warm_start and self.__sklearn_is_fitted__() else None
        if earlier:
            self._check_same_problem(X, y)
        rows = self._training_rows(X, y)
        validation = self._validation_rows(rows, X_val, y_val)
        grove = Grove(rows, validation, share, recipe, limits, self._error_unit, self._snapshot)
        with one_blas_thread():
            grove.grow(self._starts(rows, earlier), rng)
        self._adopt(grove.cascades)
        return self._finish(pd.DataFrame(grove.history), grove.reason)

    def _recipe(self) -> Recipe:
        check_choice("solver", self.solver, ("auto", "quickprop"))
        check_count("max_hidden", self.max_hidden, 0)
        check_count("n_candidates", self.n_candidates, optional=True)
        check_count("max_epochs", self.max_epochs, optional=True)
        check_count("polish_epochs", self.polish_epochs, 0)
        check_count("n_starts", self.n_starts)
        check_count("n_networks", self.n_networks)
        check_switch("warm_start", self.warm_start)
        check_number("unsure_band", band := getattr(self, "unsure_band", 0), 0, 1)
        published = self.solver == "quickprop"
        n_candidates, max_epochs = (8, 200) if published else (64, 96)
        counts = self.max_hidden, self.n_candidates or n_candidates, self.max_epochs or max_epochs
        return Recipe(published, self.early_stopping, band, *map(int, (*counts, self.polish_epochs, self.n_starts)))

    def _check_same_problem(self, X: ArrayLike, y: ArrayLike) -> None:
        self._check_rows(X)
        if is_classifier(self):
            same = set(np.ravel(y).tolist()) == set(self.classes_.tolist())
        else:
            same = np.shape(y)[1:] in ((self._n_outputs,), () if self._n_outputs == 1 else None)
        if not same:
            raise ValueError("warm_start needs the same classes or target columns as the earlier fit")

    def _starts(self, rows: Rows, earlier: "CascadeModel | None") -> list[Cascade]:
        output_kind = TANSIG if self.solver == "quickprop" and is_classifier(self) else LINEAR
        scaling = earlier.network_.scaling if earlier else input_scaling(rows.X)
        outputs = np.zeros((self._n_outputs, 1 + self.n_features_in_))
        bare = Cascade(scaling, activation_code(self.activation), output_kind, (), outputs)
        grown = [self._in_training_units(bare.with_weights_of(each)) for each in (earlier.networks_ if earlier else [])]
        if any(len(cascade.hidden) > self.max_hidden for cascade in grown):
            raise ValueError(f"warm_start cannot remove units, so max_hidden={self.max_hidden} is too low")
        return (grown + [bare] * self.n_networks)[: self.n_networks]

    def _in_training_units(self, cascade: Cascade) -> Cascade:
        return cascade

    def _adopt(self, cascades: list[Cascade]) -> None:
        if len(cascades) > 1 and is_classifier(self):  # Bounded votes: one network's wild score must not decide.
            cascades = [cascade._replace(output_kind=TANSIG) for cascade in cascades]
        self.networks_ = [self._in_user_units(cascade.to_network()) for cascade in cascades]
        self.network_ = mean_of(self.networks_)

    def _snapshot(self, cascade: Cascade) -> Self:
        model = copy.copy(self)
        model._adopt([cascade])
        return model._finish(pd.DataFrame(), "growing")

    def _to_document(self) -> Document:
        members = [network.to_document() for network in self.networks_] if len(self.networks_) > 1 else []
        return super()._to_document() | {"members": members}

    def _restore(self, document: Document) -> None:
        super()._restore(document)
        members = [Network.from_document(each, self.n_features_in_, self._n_outputs) for each in document["members"]]
        self.networks_ = members or [self.network_]


class CascadeRegressor(CascadeModel, NetworkRegressor):
    __doc__ = f"""A network that adds one hidden unit at a time, each fed by the inputs and all earlier units.
{PARAMETERS}{ATTRIBUTES}"""

    def _in_training_units(self, cascade: Cascade) -> Cascade:
        outputs = cascade.outputs.copy()
        outputs[:, 0] -= self._y_mean
        return cascade._replace(outputs=outputs / self._y_scale[:, None])


@stores_parameters
class CascadeClassifier(CascadeModel, NetworkClassifier):
    __doc__ = f"""A network that adds one hidden unit at a time, each fed by the inputs and all earlier units.
{PARAMETERS}{CLASSIFIER_PARAMETERS}{ATTRIBUTES}"""

    unsure_band: float = 0.2
    class_weight: ClassWeight = None

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """A softmax of the scores. It ranks rows well, but is not calibrated."""
        return class_probabilities(SHARPNESS * self._scores(X).astype(np.float64))

    def unsure(self, X: ArrayLike) -> NDArray[np.bool_]:
        """The rows whose answer lies within `unsure_band` of a tie. `predict` answers these too."""
        return margins(self._scores(X).T) < self.unsure_band
