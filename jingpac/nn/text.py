"""A network as text."""

from collections import Counter

from jingpac.core.text import counted, indented, printable
from jingpac.nn.network import Network

MOST_LINKS_LISTED = 200


def network_size(network: Network) -> str:
    return f"a network of {counted(network.n_hidden, 'hidden unit')} and {counted(network.n_links, 'link')}"


def describe_network(network: Network, input_names: list[str]) -> str:
    """Every weight of a small network; the units of a large one."""
    if network.n_links > MOST_LINKS_LISTED:
        kinds = Counter(network.activations)
        return indented(", ".join([f"{network.n_inputs} inputs", *(f"{n} {kind} units" for kind, n in kinds.items())]))
    outputs = {unit: f"out{index}" for index, unit in enumerate(network.outputs.tolist())}
    names = [outputs.get(unit, f"u{unit}") for unit in range(network.n_units)]
    lines = [
        f"{name} = ({printable(column)} {-offset:+.4g}) * {scale:.4g}"
        for name, column, offset, scale in zip(names, input_names, *network.scaling, strict=False)
    ]
    for unit, (activation, bias) in enumerate(zip(network.activations, network.biases, strict=True), network.n_inputs):
        feeds = network.links[:, 1] == unit
        terms = [
            f"{w:+.4g} {names[source]}"
            for source, w in zip(network.links[feeds, 0], network.weights[feeds], strict=True)
        ]
        lines.append(f"{names[unit]} = {activation}({' '.join([f'{bias:.4g}', *terms])})")
    return "\n".join(map(indented, lines))
