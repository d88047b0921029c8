"""Slow, plain versions of the kernels, and small problems with known answers."""

import itertools

import numpy as np
from hypothesis import strategies as st

from jingpac.gp import Program

ALL_GATES = ("and", "or", "xor", "not", "nand", "nor")
TRUTH = {
    "AND": lambda a, b: a and b,
    "OR": lambda a, b: a or b,
    "XOR": lambda a, b: a != b,
    "NAND": lambda a, b: not (a and b),
    "NOR": lambda a, b: not (a or b),
    "NOT": lambda a: not a,
}


def interpret(program, row):
    nodes = iter(program)

    def value():
        node = next(nodes)
        return bool(TRUTH[node.name](*[value() for _ in range(node.arity)]) if node.arity else row[int(node.name[1:])])

    return value()


def programs(pset):
    leaves = st.sampled_from(pset.terminals[object]).map(lambda bit: [bit])

    def gates(children):
        return st.sampled_from(pset.primitives[object]).flatmap(
            lambda gate: st.tuples(*[children] * gate.arity).map(lambda parts: [gate, *itertools.chain(*parts)])
        )

    return st.recursive(leaves, gates, max_leaves=20).map(Program)


def random_bits(n_rows, n_columns, seed=0):
    return np.random.default_rng(seed).integers(2, size=(n_rows, n_columns), dtype=np.uint8)


def truth_table(n_bits):
    return np.array(list(itertools.product([0, 1], repeat=n_bits)), np.uint8)


def multiplexer():
    X = truth_table(6)
    return X, X[np.arange(64), 2 + 2 * X[:, 0] + X[:, 1]]


def blobs(n_rows=90, n_classes=3, seed=0):
    """Well separated classes in four real columns."""
    y = np.arange(n_rows) % n_classes
    return np.random.default_rng(seed).normal(size=(n_rows, 4)) + 6 * y[:, None], y
