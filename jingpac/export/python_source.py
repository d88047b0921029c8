"""A stand-alone Python module, which needs only the standard library."""

import textwrap
from collections.abc import Sequence

from jingpac.export.grading import python_grader_body
from jingpac.export.netlist import Netlist
from jingpac.export.parts import Parts
from jingpac.nn import Network
from jingpac.nn.layout import levels_of

NETWORK = """ACTIVATIONS = {
    "linear": lambda n: n,
    "relu": lambda n: max(n, 0.0),
    "tansig": math.tanh,
    "logsig": lambda n: 0.5 + math.tanh(n / 2) / 2,
    "gaussian": lambda n: math.exp(-n * n / 2),
    "hardlim": lambda n: float(n >= 0),
}


def outputs(x):
    values = {unit: (float(x[unit]) - offset) * scale for unit, (offset, scale) in enumerate(SCALING)}
    for unit, activation, bias, links in UNITS:
        values[unit] = ACTIVATIONS[activation](bias + sum(weight * values[source] for source, weight in links))
    return [values[unit] for unit in OUTPUTS]"""


def to_python(parts: Parts) -> str:
    opening = '"""Made by jingpac. `predict` takes one row in the order of FEATURES; None is "don\'t know"."""'
    blocks = [opening + "\n\nimport math" * bool(parts.network), _constant("FEATURES", parts.schema.feature_names)]
    if parts.labels is not None:
        blocks.append(_constant("LABELS", parts.labels))
    entry = "fallback" if parts.circuit else "predict"
    if parts.network is not None:
        blocks += [*_network_tables(parts.network), NETWORK, _function(entry, _network_body(parts, parts.network))]
    if parts.rule is not None:
        blocks.append(_function(entry, python_grader_body(parts.rule)))
    if parts.circuit is not None:
        blocks.append(_function("predict", _circuit_body(parts)))
    return "\n\n\n".join(blocks) + "\n"


def _constant(name: str, items: Sequence[object]) -> str:
    return f"{name} = [\n" + "".join(f"    {item!a},\n" for item in items) + "]"


def _function(name: str, body: list[str]) -> str:
    check = [
        "if len(x) != len(FEATURES):",
        '    raise ValueError(f"{len(x)} features, but the model reads {len(FEATURES)}")',
    ]
    return f"def {name}(x):\n" + textwrap.indent("\n".join(check * (name == "predict") + body), "    ")


def _network_tables(network: Network) -> list[str]:
    feeds: dict[int, list[tuple[int, float]]] = {unit: [] for unit in range(network.n_units)}
    for (source, target), weight in zip(network.links.tolist(), network.weights.tolist(), strict=True):
        feeds[target].append((source, weight))
    order = levels_of(network.n_inputs, network.n_units, network.links).argsort(kind="stable")[network.n_inputs :]
    activations, biases = network.activations, network.biases.tolist()
    units: list[object] = [
        (unit, activations[unit - network.n_inputs], biases[unit - network.n_inputs], feeds[unit])
        for unit in order.tolist()
    ]
    scaling = zip(network.scaling.offset.tolist(), network.scaling.scale.tolist(), strict=True)
    return [
        _constant("SCALING", list(scaling)),
        _constant("UNITS", units),
        _constant("OUTPUTS", network.outputs.tolist()),
    ]


def _network_body(parts: Parts, network: Network) -> list[str]:
    if parts.labels is None:
        return ["return outputs(x)" + "[0]" * (len(network.outputs) == 1)]
    body = ["scores = " + "[0.0] + " * (len(network.outputs) == 1) + "outputs(x)", "best = max(scores)"]
    if parts.min_confidence:
        body += [
            f"if 1 / sum(math.exp(score - best) for score in scores) < {parts.min_confidence!r}:",
            "    return None",
        ]
    return [*body, "return LABELS[scores.index(best)]"]


def _circuit_body(parts: Parts) -> list[str]:
    netlist = Netlist.of(parts)
    *decision, resolved, accepted = (f"{netlist.wire(signal)} & 1" for signal in netlist.outputs)
    body = [
        f"{name} = {value}"
        for name, value in netlist.wires([f"int({test})" for test in netlist.comparisons()], netlist.outputs)
    ]
    if parts.min_confidence:
        body += [f"if not {accepted}:", "    return None"]
    if parts.has_fallback or not parts.decides_every_row:
        body += [f"if not {resolved}:", f"    return {'fallback(x)' if parts.has_fallback else None}"]
    return [*body, f"return LABELS[[{', '.join(decision)}].index(1)]"]
