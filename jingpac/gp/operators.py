"""Tree operators for any DEAP primitive set, typed ones included. They change their arguments, as DEAP's do."""

from random import Random
from typing import Any

from deap import gp
from deap.gp import PrimitiveTree as Tree

from jingpac.core.parameters import check_choice
from jingpac.core.randomness import GLOBAL_RNG, drawing_from

# The chance that the chosen node is a function; None leaves every node equally likely.
NODE_CHOICES = {"koza": 0.9, "any": None, "functions": 1.0, "terminals": 0.0}
GROW_FUNCTION_RATE = 0.6


def random_tree(
    pset: gp.PrimitiveSetTyped, height: int, *, full: bool, type_: Any = None, rng: Random = GLOBAL_RNG
) -> list[Any]:
    """Koza's *full* or *grow* method.

    Grow picks function or terminal first, and only then which one, so that many inputs do not stunt it.
    """
    nodes, draw = [], rng.random
    open_places = [(0, pset.ret if type_ is None else type_)]
    while open_places:
        depth, wanted = open_places.pop()
        functions, terminals = pset.primitives[wanted], pset.terminals[wanted]
        branches = depth < height and (full or depth == 0 or draw() < GROW_FUNCTION_RATE)
        if functions and (branches or not terminals):
            node = functions[int(draw() * len(functions))]
            if depth > height + 100:
                raise ValueError(f"the primitive set has no terminal that can end a tree of type {wanted}")
            open_places += [(depth + 1, argument) for argument in reversed(node.args)]
        elif terminals:
            node = terminals[int(draw() * len(terminals))]
            if isinstance(node, type):
                node = _ephemeral(node, rng)
        else:
            raise ValueError(f"the primitive set has nothing of type {wanted}")
        nodes.append(node)
    return nodes


def _ephemeral(constant: type, rng: Random) -> Any:
    with drawing_from(rng, constant) as (new_constant,):  # Its function draws from the global stream.
        return new_constant()


def ramped_half_and_half(
    pset: gp.PrimitiveSetTyped, min_height: int = 2, max_height: int = 6, *, rng: Random = GLOBAL_RNG
) -> list[Any]:
    return random_tree(pset, rng.randint(min_height, max_height), full=rng.random() < 0.5, rng=rng)


def choose_node(tree: Tree, node_choice: str, rng: Random, type_: Any = None) -> int | None:
    """An index into `tree`, of the asked kind if the tree has one. None if nothing returns `type_`."""
    if node_choice not in NODE_CHOICES:
        check_choice("node_choice", node_choice, NODE_CHOICES)
    function_rate, draw, size = NODE_CHOICES[node_choice], rng.random, len(tree)
    wants_function = None if function_rate is None else draw() < function_rate
    for _ in range(8):  # A few blind draws nearly always hit, and save a pass over the tree.
        index = int(draw() * size)
        node = tree[index]
        if (type_ is None or node.ret is type_) and wants_function in (None, node.arity > 0):
            return index
    typed = [index for index, node in enumerate(tree) if type_ is None or node.ret is type_]
    fitting = [index for index in typed if wants_function in (None, tree[index].arity > 0)] or typed
    return rng.choice(fitting) if fitting else None


def subtree(tree: Tree, start: int) -> slice:
    end, missing = start, 1
    while missing:
        missing += tree[end].arity - 1
        end += 1
    return slice(start, end)


def subtree_crossover(
    first: Tree, second: Tree, *, node_choice: str = "koza", rng: Random = GLOBAL_RNG
) -> tuple[Tree, Tree]:
    """Swap a subtree of each. `node_choice` is "koza" (90% functions), "any", "functions" or "terminals"."""
    start = choose_node(first, node_choice, rng) or 0
    other_start = choose_node(second, node_choice, rng, first[start].ret)
    if other_start is not None:
        here, there = subtree(first, start), subtree(second, other_start)
        given, taken = first[here], second[there]
        list.__setitem__(first, here, taken)  # PrimitiveTree's own would walk each subtree again.
        list.__setitem__(second, there, given)
    return first, second


def subtree_mutation(
    tree: Tree, pset: gp.PrimitiveSetTyped, *, height: int = 2, node_choice: str = "koza", rng: Random = GLOBAL_RNG
) -> tuple[Tree]:
    """Put a new random subtree, at most `height` high, in the place of a chosen one."""
    start = choose_node(tree, node_choice, rng) or 0
    branch = random_tree(pset, int(rng.random() * (height + 1)), full=False, type_=tree[start].ret, rng=rng)
    list.__setitem__(tree, subtree(tree, start), branch)
    return (tree,)
