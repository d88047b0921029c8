"""Removing the parts of a program that cannot matter. The function never changes."""

from collections.abc import Iterator, Sequence
from typing import Any

from jingpac.gp.planes import AND, NAND, NOR, NOT, OR, XOR
from jingpac.gp.primitives import GATE_OF_CODE, Program

# A subtree is a tuple of a node's code and its children; True and False are constants.
Tree = Any
Facts = dict[Tree, bool]

PASSING_VALUE = {AND: True, NAND: True, OR: False, NOR: False}  # Of one child, that lets the other through.


def simplify(program: Sequence[Any]) -> Program:
    """The same function with no more gates, and no gate of a new kind."""
    bits = {node.code: node for node in program if node.code >= 0}
    return Program(bits.get(kind) or GATE_OF_CODE[kind] for kind in simplified([node.code for node in program]))


def simplified(code: Sequence[int]) -> list[int]:
    tree, can_negate = _parsed(iter(code)), NOT in code
    while (smaller := _within(tree, {}, can_negate)) != tree and not isinstance(smaller, bool):
        tree = smaller
    return _flat(tree)


def _parsed(code: Iterator[int]) -> Tree:
    kind = next(code)
    return (kind,) if kind >= 0 else (kind, *(_parsed(code) for _ in range(1 if kind == NOT else 2)))


def _flat(tree: Tree) -> list[int]:
    return [tree[0], *(kind for child in tree[1:] for kind in _flat(child))]


def _implied(tree: Tree, value: bool) -> Facts:
    """What is known once `tree` has `value`."""
    kind, facts = tree[0], {tree: value}
    if kind == NOT:
        facts |= _implied(tree[1], not value)
    elif kind in PASSING_VALUE and value == (kind in (AND, NOR)):
        for child in tree[1:]:
            facts |= _implied(child, PASSING_VALUE[kind])
    return facts


def _negated(tree: Tree) -> Tree:
    if isinstance(tree, bool):
        return not tree
    return tree[1] if tree[0] == NOT else (NOT, tree)


def _within(tree: Tree, facts: Facts, can_negate: bool) -> Tree:
    """`tree`, where `facts` hold. A child matters only where its sibling lets it through."""
    kind = tree[0]
    if tree in facts or kind >= 0:
        return facts.get(tree, tree)
    if kind == NOT:
        return _negated(_within(tree[1], facts, can_negate))
    children = list(tree[1:])
    for own, other in ((0, 1), (1, 0)):
        sibling = children[other]
        known = {} if kind == XOR or isinstance(sibling, bool) else _implied(sibling, PASSING_VALUE[kind])
        children[own] = _within(children[own], known | facts, can_negate)
    a, b = sorted(children, key=lambda child: not isinstance(child, bool))
    if not isinstance(a, bool):
        return False if kind == XOR and a == b else (kind, *children)
    inverts = a if kind == XOR else kind in (NAND, NOR)
    result = b if kind == XOR or a == PASSING_VALUE[kind] else a
    if inverts and not (can_negate or isinstance(result, bool)):
        return tree
    return _negated(result) if inverts else result
