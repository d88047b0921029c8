"""Sorting a graph's units into the stages that the passes run."""

from graphlib import CycleError, TopologicalSorter

import numpy as np

from jingpac.core.kernel import brief_kernel
from jingpac.nn.passes import Indices, Layout

MOST_PARAMETERS = 50_000_000


@brief_kernel
def _raise_levels(links: Indices, levels: Indices) -> int:
    """Put each unit above all that feed it. Returns a unit on a cycle, or -1."""
    for _ in range(len(levels) + 1):
        raised = -1
        for link in range(len(links)):
            source, target = links[link, 0], links[link, 1]
            if levels[target] <= levels[source]:
                levels[target] = levels[source] + 1
                raised = target
        if raised < 0 or levels[raised] > len(levels):
            break
    return raised


def levels_of(n_inputs: int, n_units: int, links: Indices) -> Indices:
    """Each unit's longest distance from the inputs."""
    levels = (np.arange(n_units) >= n_inputs).astype(np.int64)
    if _raise_levels(links, levels) >= 0:
        cycle = " -> ".join(map(str, _a_cycle(links)))
        raise ValueError(f"the links {cycle} form a cycle; a network must be feed-forward")
    return levels


def _a_cycle(links: Indices) -> list[int]:
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for source, target in links.tolist():
        sorter.add(target, source)
    try:
        sorter.prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def lay_out(n_inputs: int, kinds: Indices, links: Indices, outputs: Indices) -> tuple[Layout, Indices]:
    """The layout, and the parameter that holds each link's weight and then each bias."""
    n_units = n_inputs + len(kinds)
    levels = levels_of(n_inputs, n_units, links)
    order = np.argsort(levels, kind="stable")
    position = np.argsort(order)
    bounds = np.cumsum(np.bincount(levels))
    first, end = bounds[:-1], bounds[1:]

    sources, targets, stage = position[links[:, 0]], position[links[:, 1]], levels[links[:, 1]] - 1
    low, high = first.copy(), np.zeros_like(first)
    np.minimum.at(low, stage, sources)
    np.maximum.at(high, stage, sources + 1)
    high = np.maximum(low, high)
    starts = np.concatenate([[0], np.cumsum((end - first) * (high - low))])
    n_weights = int(starts[-1])
    if n_weights > MOST_PARAMETERS:
        raise ValueError(f"the network needs {n_weights:,} weights; the limit is {MOST_PARAMETERS:,}")

    slots = starts[stage] + (targets - first[stage]) * (high - low)[stage] + sources - low[stage]
    absent = np.ones(n_weights, bool)
    absent[slots] = False
    if n_weights - absent.sum() < len(links):
        pairs, counts = np.unique(links, axis=0, return_counts=True)
        raise ValueError("the link {} -> {} is listed twice".format(*pairs[counts.argmax()]))
    layout = Layout(
        stages=np.column_stack([first, end, low, high, starts[:-1]]),
        kinds=np.concatenate([np.zeros(n_inputs, np.int64), kinds])[order],
        outputs=position[outputs],
        absent=np.flatnonzero(absent),
        n_inputs=n_inputs,
        n_parameters=n_weights + len(kinds),
    )
    return layout, np.concatenate([slots, n_weights + position[n_inputs:] - n_inputs])
