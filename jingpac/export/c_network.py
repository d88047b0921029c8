"""A network in C: a table of weights and a pair of loops for each stage."""

from itertools import groupby

from jingpac.export.c_syntax import function, reals
from jingpac.nn import Network
from jingpac.nn.activations import ACTIVATIONS

EXPRESSIONS = {
    "linear": None,
    "relu": "v[i] < 0 ? 0 : v[i]",
    "tansig": "1 - 2 / (1 + $_exp(2 * v[i]))",
    "logsig": "1 / (1 + $_exp(-v[i]))",
    "gaussian": "$_exp(-v[i] * v[i] / 2)",
    "hardlim": "v[i] >= 0",
}
EXP = function(
    "@_REAL $_exp(@_REAL x)",
    [
        "@_REAL sum = 1, power = x < 0 ? 0.5f : 2;",
        "int twos, i;",
        "if (!(x > -80)) return 0;",
        "if (x > 80) x = 80;",
        "twos = (int)(x * (@_REAL)1.4426950408889634);",
        "x -= twos * (@_REAL)0.6931471805599453;",
        "for (i = sizeof x > 4 ? 16 : 9; i > 0; i--) sum = 1 + sum * x / i;",
        "for (twos = twos < 0 ? -twos : twos; twos; twos >>= 1, power *= twos ? power : 1)",
        "    if (twos & 1) sum *= power;",
        "return sum;",
    ],
)


def network_code(network: Network) -> list[str]:
    """Defines `$_outputs`."""
    layout, parameters, n_inputs = network.layout, network.get_parameters(), network.n_inputs
    tables = [reals("offset", network.scaling.offset), reals("scale", network.scaling.scale)]
    body = [f"@_REAL v[{network.n_units}];", "int i, j;"]
    body += [f"for (i = 0; i < {n_inputs}; i++) v[i] = (x[i] - $_offset[i]) * $_scale[i];"]
    if len(network.kinds):
        tables.append(reals("biases", parameters[-len(network.kinds) :]))
        body.append(f"for (i = 0; i < {len(network.kinds)}; i++) v[{n_inputs} + i] = $_biases[i];")
    for stage, (first, end, low, high, start) in enumerate(layout.stages.tolist()):
        size, fan_in = end - first, high - low
        if fan_in:  # A source to a row, so that a compiler can vectorise the inner loop.
            tables.append(reals(f"weights_{stage}", parameters[start : start + size * fan_in].reshape(size, -1).T.flat))
            body += [
                f"for (j = 0; j < {fan_in}; j++) {{",
                f"    const @_REAL source = v[{low} + j], *row = $_weights_{stage} + (long)j * {size};",
                f"    for (i = 0; i < {size}; i++) v[{first} + i] += source * row[i];",
                "}",
            ]
        for kind, run in groupby(range(first, end), layout.kinds.__getitem__):
            units = list(run)
            if expression := EXPRESSIONS[ACTIVATIONS[kind]]:
                body.append(f"for (i = {units[0]}; i <= {units[-1]}; i++) v[i] = {expression};")
    body += [f"out[{index}] = v[{unit}];" for index, unit in enumerate(layout.outputs)] + ["(void)j;"]
    comment = f"The network's {len(layout.outputs)} outputs."
    return [*tables, EXP, function("void $_outputs(const @_REAL *x, @_REAL *out)", body, comment)]


def classifier_body(n_outputs: int, min_confidence: float) -> list[str]:
    """Returns the class with the greatest score. With one output, the first class scores 0."""
    n_scores = max(2, n_outputs)
    body = [
        f"@_REAL scores[{n_scores}] = {{0}};",
        "int best = 0, i;",
        f"$_outputs(x, scores + {n_scores - n_outputs});",
    ]
    body.append(f"for (i = 1; i < {n_scores}; i++) if (scores[i] > scores[best]) best = i;")
    if min_confidence:
        body += [
            "@_REAL total = 0;",
            f"for (i = 0; i < {n_scores}; i++) total += $_exp(scores[i] - scores[best]);",
            f"if (1 / total < (@_REAL){min_confidence!r}) return -1;",
        ]
    return [*body, "return best;"]
