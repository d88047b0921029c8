"""Limits on the depth and size of trees, for our operators and anyone else's."""

from collections.abc import Callable
from typing import Any, NamedTuple

from jingpac.core.kernel import brief_kernel

UNLIMITED = 1 << 40


class Limits(NamedTuple):
    max_depth: int = 17
    max_gates: int = UNLIMITED  # Nodes with two or more children.

    def allow(self, tree: list[Any]) -> bool:
        size = len(tree)
        if size <= self.max_depth + 1 and size <= 2 * self.max_gates + 1:
            return True
        return _fits(bytearray(bytes([node.arity for node in tree])), self.max_depth, self.max_gates)


@brief_kernel
def _fits(arities: bytearray, max_depth: int, max_gates: int) -> bool:
    """The stack of children still to come, a level per ancestor, overwrites the arities already read."""
    depth = n_gates = 0
    for node in range(len(arities)):
        if depth > max_depth:
            return False
        arity = arities[node]
        if arity:
            n_gates += arity > 1
            arities[depth] = arity
            depth += 1
        else:
            while depth and arities[depth - 1] == 1:
                depth -= 1
            if depth:
                arities[depth - 1] -= 1
    return n_gates <= max_gates


class limited:
    """`mate` or `mutate`, except that a child past the limits is replaced by a copy of its parent.

    For example `toolbox.register("mate", limited(subtree_crossover, max_depth=10))`.
    """

    def __init__(self, operator: Callable[..., Any], max_depth: int = 17, max_gates: int = UNLIMITED) -> None:
        self.func, self.limits = operator, Limits(max_depth, max_gates)

    def __call__(self, *trees: Any, **options: Any) -> tuple[Any, ...]:
        parents = [tree[:] for tree in trees if isinstance(tree, list)]
        children = self.func(*trees, **options)
        for child, parent in zip(children, parents, strict=False):
            if not self.limits.allow(child):
                list.__setitem__(child, slice(None), parent)
        return children
