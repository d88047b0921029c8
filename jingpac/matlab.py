"""The functions of MATLAB's Neural Network Toolbox 2 that the backpropagation lab uses.

Patterns are columns, a 1-D array is a row of patterns, and an error is the plain sum of squares.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from jingpac.core.parameters import check_count, check_number, check_positive
from jingpac.core.stopping import INTERRUPTED
from jingpac.core.validation import kernel_table
from jingpac.nn.activations import ACTIVATIONS, activate, activation_code, times_slope
from jingpac.nn.descent import Adaptation, BatchDescent
from jingpac.nn.losses import Labels
from jingpac.nn.marquardt import Damping, Marquardt
from jingpac.nn.network import Network
from jingpac.nn.objective import Solver
from jingpac.nn.stopping import Limits, Training
from jingpac.plots.canvas import BLUE, RED, axes_or_new

__all__ = [
    "deltalin", "deltalog", "deltatan", "hardlim", "initff", "learnbp", "learnp", "logsig", "ploterr", "purelin",
    "rands", "rng", "simuff", "sumsqr", "tansig", "to_network", "trainbp", "trainbpx", "trainlm", "trainp",
]  # fmt: skip

Matrix = NDArray[np.float64]

NGUYEN_WIDROW = {"tansig": 0.7, "logsig": 2.8}
OUTPUT_RANGES = {"logsig": (0, 1), "hardlim": (0, 1), "gaussian": (0, 1)}  # Any other is taken as -1 to 1.
DISPLAY_EPOCHS_GOAL = {"display": 25, "epochs": 1000, "goal": 0.02}

_generator = np.random.default_rng()


def rng(seed: int | None = None) -> None:
    """Seed `rands` and `initff`. numpy's global stream is left alone."""
    global _generator
    check_count("seed", seed, 0, optional=True)
    _generator = np.random.default_rng(seed)


def rands(S: int, R: int) -> tuple[Matrix, Matrix]:
    """Weights (S, R) and biases (S, 1), uniform in [-1, 1]."""
    check_count("S", S)
    check_count("R", R)
    return _generator.uniform(-1, 1, (S, R)), _generator.uniform(-1, 1, (S, 1))


def hardlim(N: ArrayLike, b: ArrayLike | None = None) -> Matrix:
    """1 where `N + b >= 0`. As in each transfer function, `b` holds a bias for each row."""
    return _transfer("hardlim", N, b)


def logsig(N: ArrayLike, b: ArrayLike | None = None) -> Matrix:
    return _transfer("logsig", N, b)


def tansig(N: ArrayLike, b: ArrayLike | None = None) -> Matrix:
    return _transfer("tansig", N, b)


def purelin(N: ArrayLike, b: ArrayLike | None = None) -> Matrix:
    return _transfer("linear", N, b)


def deltalin(A: ArrayLike, E: ArrayLike | None = None, W: ArrayLike | None = None) -> Matrix:
    """The slope at outputs `A`: alone, times the errors `E`, or for a hidden layer, `(A, D, W)`, times `W' D`."""
    return _delta("linear", A, E, W)


def deltalog(A: ArrayLike, E: ArrayLike | None = None, W: ArrayLike | None = None) -> Matrix:
    return _delta("logsig", A, E, W)


def deltatan(A: ArrayLike, E: ArrayLike | None = None, W: ArrayLike | None = None) -> Matrix:
    return _delta("tansig", A, E, W)


def sumsqr(E: ArrayLike) -> float:
    return float(np.square(_matrix("E", E)).sum())


def learnp(P: ArrayLike, A: ArrayLike, T: ArrayLike) -> tuple[Matrix, Matrix]:
    """The perceptron rule's changes `dW, db`."""
    inputs, targets = _patterns(P, T, "T")
    return learnbp(inputs, targets - _matrix("A", A, targets.shape), 1)


def learnbp(P: ArrayLike, D: ArrayLike, lr: float) -> tuple[Matrix, Matrix]:
    """Backpropagation's changes `dW, db`, summed over the patterns."""
    check_number("lr", lr)
    inputs, deltas = _patterns(P, D, "D")
    return lr * deltas @ inputs.T, lr * deltas.sum(axis=1, keepdims=True)


def initff(P: ArrayLike, *layers: Any) -> tuple[Matrix, ...]:
    """`initff(P, S1, f1, ..., T, fn)` gives `w1, b1, ...`. `P` holds patterns, or each input's least and greatest."""
    inputs = _matrix("P", P)
    if not layers or len(layers) % 2:
        raise ValueError("initff takes P, then a size and a transfer function for each layer")
    if inputs.shape[1] == 1:
        raise ValueError(f"P has {len(inputs)} inputs and one pattern, which gives no ranges; {_TRANSPOSED}")
    if np.ndim(layers[-2]):
        targets = _matrix("T", layers[-2]) if inputs.shape[1] == 2 else _patterns(inputs, layers[-2], "T")[1]
        layers = (*layers[:-2], len(targets), layers[-1])
    low, high = inputs.min(axis=1), inputs.max(axis=1)
    parts: list[Matrix] = []
    for size, name in zip(layers[::2], map(_activation, layers[1::2]), strict=True):
        weights, biases = rands(size, len(low))
        if name in NGUYEN_WIDROW:
            length = NGUYEN_WIDROW[name] * size ** (1 / len(low))
            weights *= length / np.linalg.norm(weights, axis=1, keepdims=True) * 2 / np.where(high > low, high - low, 2)
            biases = length * biases - weights @ (low + high)[:, None] / 2
        parts += [weights, biases]
        low, high = (np.full(size, end) for end in OUTPUT_RANGES.get(name, (-1, 1)))
    return tuple(parts)


def to_network(*layers: Any) -> Network:
    """`to_network(w1, b1, f1, ...)` gives the `Network`, which takes patterns as rows."""
    if not layers or len(layers) % 3:
        raise ValueError("each layer takes three arguments: weights, biases and a transfer function")
    weights = [_matrix(f"w{layer}", w) for layer, w in enumerate(layers[::3], 1)]
    for layer, (below, above) in enumerate(pairwise(weights), 2):
        _matrix(f"w{layer}", above, (len(above), len(below)))
    biases = [_biases(f"b{i + 1}", b, len(weights[i])).ravel() for i, b in enumerate(layers[1::3])]
    network = Network.layered([weights[0].shape[1], *map(len, weights)], [_activation(f) for f in layers[2::3]])
    network.weights, network.biases = np.concatenate([w.ravel() for w in weights]), np.concatenate(biases)
    return network


def simuff(P: ArrayLike, *layers: Any) -> Matrix:
    """`simuff(P, w1, b1, f1, ...)` gives the last layer's outputs."""
    network = to_network(*layers)
    return np.asarray(network(_inputs_for(network, _matrix("P", P))).T, np.float64)


def trainp(W: ArrayLike, b: ArrayLike, P: ArrayLike, T: ArrayLike, tp: ArrayLike | None = None) -> tuple[Any, ...]:
    """Returns `W, b, epochs, errors`. `tp` is [display 1, epochs 100]."""
    if not np.isin(_matrix("T", T), (0, 1)).all():
        raise ValueError("a perceptron's targets T must be 0 or 1")
    settings = _settings(tp, {"display": 1, "epochs": 100}) | {"goal": 0.0}
    return _train("trainp", (W, b, "hardlim", P, T), settings, partial(BatchDescent, rule="gd", rate=1.0))


def trainbp(*arguments: Any, tp: ArrayLike | None = None) -> tuple[Any, ...]:
    """`trainbp(w1, b1, f1, ..., P, T, tp)` returns `w1, b1, ..., epochs, errors`, by gradient descent.

    `tp` is [display 25, epochs 1000, goal 0.02, lr 0.01]; a missing or NaN entry takes its default.
    """
    arguments, settings = _split(arguments, tp, {"lr": 0.01})
    return _train("trainbp", arguments, settings, partial(BatchDescent, rule="gd", rate=settings["lr"]))


def trainbpx(*arguments: Any, tp: ArrayLike | None = None) -> tuple[Any, ...]:
    """As `trainbp`, with momentum and an adaptive rate. `tp` adds [up 1.05, down 0.7, momentum 0.9, rise 1.04]."""
    arguments, settings = _split(arguments, tp, {"lr": 0.01} | Adaptation()._asdict())
    check_number("momentum in tp", settings["momentum"], 0, 1)
    adaptation = Adaptation(*(settings[name] for name in Adaptation._fields))
    start = partial(BatchDescent, rule="momentum", rate=settings["lr"], adaptation=adaptation)
    return _train("trainbpx", arguments, settings, start)


def trainlm(*arguments: Any, tp: ArrayLike | None = None) -> tuple[Any, ...]:
    """By Levenberg-Marquardt. `tp` is [25, 1000, 0.02, least gradient 1e-6, mu 0.001, up 10, down 0.1, cap 1e10]."""
    arguments, settings = _split(arguments, tp, Damping()._asdict())
    check_number("mu_up in tp", settings["mu_up"], 1.01)
    damping = Damping(*(settings[name] for name in Damping._fields))
    return _train("trainlm", arguments, settings, partial(Marquardt, decay=0.0, damping=damping))


def ploterr(tr: ArrayLike, eg: float | None = None, ax: Axes | None = None) -> Axes:
    """The error record on a log axis, with the goal `eg` as a dotted line."""
    errors, ax = _matrix("tr", tr, (1, np.size(tr)))[0], axes_or_new(ax)
    ax.plot(errors, color=BLUE)
    if eg:
        ax.axhline(eg, color=RED, linestyle=":")
    ax.set(xlabel="epoch", ylabel="sum of squared errors", yscale="log" if errors.max() > 0 else "linear")
    return ax


_TRANSPOSED = "it looks transposed, for patterns are columns"


def _matrix(name: str, values: ArrayLike, shape: tuple[int, ...] | None = None) -> Matrix:
    try:
        matrix = np.array(values, np.float64, ndmin=2, order="C")
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a matrix of numbers") from None
    if matrix.ndim > 2 or not matrix.size:
        raise ValueError(f"{name} must be a matrix with something in it, not of shape {matrix.shape}")
    if shape and matrix.shape != shape:
        hint = f"; {_TRANSPOSED}" if matrix.shape == shape[::-1] else ""
        raise ValueError(f"{name} must have shape {shape}, not {matrix.shape}{hint}")
    if not np.isfinite(matrix).all():
        raise ValueError(
            "{} has NaN or infinity in row {}, column {}".format(name, *np.argwhere(~np.isfinite(matrix))[0])
        )
    return matrix


def _biases(name: str, values: ArrayLike, n_units: int) -> Matrix:
    return _matrix(name, np.reshape(values, (-1, 1)) if np.ndim(values) == 1 else values, (n_units, 1))


def _patterns(P: ArrayLike, other: ArrayLike, name: str) -> tuple[Matrix, Matrix]:
    inputs, paired = _matrix("P", P), _matrix(name, other)
    if inputs.shape[1] != paired.shape[1]:
        suspect = "P" if len(inputs) in paired.shape else name if len(paired) == inputs.shape[1] else None
        hint = f"; {suspect} looks transposed, for patterns are columns" if suspect else ""
        raise ValueError(f"P has {inputs.shape[1]} patterns (columns), but {name} has {paired.shape[1]}{hint}")
    return inputs, paired


def _inputs_for(network: Network, inputs: Matrix) -> Matrix:
    if len(inputs) != network.n_inputs:
        hint = f"; {_TRANSPOSED}" if inputs.shape[1] == network.n_inputs else ""
        raise ValueError(f"P has {len(inputs)} inputs (rows), but the first layer takes {network.n_inputs}{hint}")
    return kernel_table(inputs.T)


def _activation(function: Any) -> str:
    return ACTIVATIONS[activation_code(getattr(function, "__name__", function))]


def _transfer(name: str, N: ArrayLike, b: ArrayLike | None) -> Matrix:
    sums = _matrix("N", N)
    if b is not None:
        sums += _biases("b", b, len(sums))
    activate(activation_code(name), sums.ravel(), sums.ravel())
    return sums.reshape(np.shape(N))


def _delta(name: str, A: ArrayLike, E: ArrayLike | None, W: ArrayLike | None) -> Matrix:
    outputs = _matrix("A", A)
    if E is None:
        deltas = np.ones_like(outputs)
    elif W is None:
        deltas = _matrix("E", E, outputs.shape)
    else:
        above = _matrix("D", E, (len(_matrix("D", E)), outputs.shape[1]))
        deltas = _matrix("W", W, (len(above), len(outputs))).T @ above
    times_slope(activation_code(name), outputs.ravel(), outputs.ravel(), deltas.ravel())
    return deltas


def _settings(tp: ArrayLike | None, defaults: dict[str, float]) -> dict[str, float]:
    given = np.array([] if tp is None else tp, np.float64).ravel().tolist()
    if len(given) > len(defaults):
        raise ValueError(f"tp has {len(given)} entries, but only these are known: {', '.join(defaults)}")
    settings = defaults | {name: value for name, value in zip(defaults, given, strict=False) if not math.isnan(value)}
    for name, value in settings.items():
        if name in ("display", "epochs", "goal", "least_gradient", "momentum"):
            check_number(f"{name} in tp", 0 if (name, value) == ("display", math.inf) else value, 0)
        else:
            check_positive(f"{name} in tp", value)
    return settings


def _split(arguments: tuple[Any, ...], tp: Any, defaults: dict[str, float]) -> tuple[tuple[Any, ...], dict[str, float]]:
    if len(arguments) % 3 == 0 and arguments and tp is None:
        arguments, tp = arguments[:-1], arguments[-1]
    if len(arguments) % 3 != 2:
        raise ValueError("give weights, biases and a transfer function for each layer, then P, T and perhaps tp")
    return arguments, _settings(tp, DISPLAY_EPOCHS_GOAL | defaults)


def _train(
    title: str, arguments: Sequence[Any], settings: dict[str, float], start: Callable[[Network, Matrix, Labels], Solver]
) -> tuple[Any, ...]:
    network, (inputs, targets) = to_network(*arguments[:-2]), _patterns(arguments[-2], arguments[-1], "T")
    table, labels = _inputs_for(network, inputs), Labels.of_values(targets.T)
    _matrix("T", targets, (len(network.outputs), len(table)))
    solver, max_epochs, every = start(network, table, labels), int(settings["epochs"]), settings["display"]
    errors = [solver.first_error * targets.size]

    def display(row: dict[str, Any]) -> None:
        print(f"{title.upper()}: {row['epoch']}/{max_epochs} epochs, SSE = {row['error']:g}.")

    if errors[0] > settings["goal"] and max_epochs:
        limits = Limits(settings["goal"])
        if 1 <= every < math.inf:
            limits = Limits(settings["goal"], callback=display, check_every=int(every))
        training = Training(solver, max_epochs, limits, unit=targets.size)
        training.run()
        if training.watch.reason == INTERRUPTED:
            raise KeyboardInterrupt
        errors += [row["error"] for row in training.watch.rows]
        network.set_parameters(solver.parameters)  # As in MATLAB, the last weights and not the best.
    shapes = [_matrix("w", w).shape for w in arguments[:-2:3]]
    weights = np.split(network.weights, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
    biases = np.split(network.biases, np.cumsum([rows for rows, _ in shapes])[:-1])
    parts = [part.reshape(len(b), -1) for w, b in zip(weights, biases, strict=True) for part in (w, b)]
    return *parts, len(errors) - 1, np.array(errors)
