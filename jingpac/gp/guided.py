"""The guided step: a mutation that looks before it leaps.

Pick a node, score every move at it on its care set, add noise, and make the best move if it beats standing
still. Each move writes the node's new subtree into `desk.draft`, if it beats the best offer so far.
"""

from typing import NamedTuple

import numpy as np
from deap.gp import PrimitiveSet
from numpy.typing import NDArray

from jingpac.core.draws import Stream, draw_below
from jingpac.core.kernel import inline_kernel, kernel
from jingpac.gp.care import (
    LANES,
    RIGHT,
    WRONG,
    Care,
    Inputs,
    find_care_set,
    gains_by_children,
    merge_sides,
    narrow_side,
    new_care,
    split_care_set,
    tally_side,
)
from jingpac.gp.cost import Cost, error_length, weight_per_nat
from jingpac.gp.limits import Limits
from jingpac.gp.planes import AND, NOT, OR, XOR, Code, Integers, Rows, Trace, new_trace, run_code, weighted_errors

REPLACE = 0  # In place of a gate: the literal takes the node's place.
NEVER = -(1 << 55)
MOST_NODES_ADDED = 6
NOISE_UNIT = 256
GUMBEL = (np.random.default_rng(0).gumbel(size=4096) * NOISE_UNIT).astype(np.int64)
# One old subtree is up against hundreds of noisy offers, so it gets this much noise for free.
HEAD_START = 2 * NOISE_UNIT
SCORE, LENGTH = 0, 1
# Truth tables over (left, right): of each child alone, and then of the gates, at minus their codes.
TRUTH = 0b1100, 0b1010, 0b1000, 0b1110, 0b0110, 0b0111, 0b0001


class Rules(NamedTuple):
    moves: Integers  # See `literal_moves`.
    can_pair: bool
    can_xor: bool
    can_negate: bool
    max_gates: int
    max_depth: int


class Step(NamedTuple):
    node: int
    price: int  # Of a gate, as a weight of errors.
    heat: int
    room: int  # Gates that may still be added here.


class Desk(NamedTuple):
    """Scratch space for a burst."""

    trace: Trace
    care: Care
    code: Code
    best: Code
    lengths: Integers  # Of `code` and `best`.
    draft: Code
    offer: Integers  # The SCORE and LENGTH of `draft`.
    gains: Integers  # (2, LANES)
    noise: Integers
    stream: Stream


def new_desk(code: Code, max_gates: int, n_words: int, stream: Stream) -> Desk:
    capacity = len(code) + 4 * max_gates + 2 * MOST_NODES_ADDED  # A gate, a leaf and two inverters.
    current, best, draft = np.empty((3, capacity), np.int32)
    current[: len(code)] = best[: len(code)] = code
    lengths, offer = np.full((2, 2), len(code), np.int64)
    gains, noise = np.empty((2, LANES), np.int64), np.empty(LANES + 3, np.int64)
    trace = new_trace(capacity, n_words)
    return Desk(trace, new_care(n_words), current, best, lengths, draft, offer, gains, noise, stream)


def rules_for(pset: PrimitiveSet, limits: Limits) -> Rules:
    kinds = [gate.code for gate in pset.primitives[object]]
    moves = literal_moves([kind for kind in kinds if kind != NOT], NOT in kinds)
    return Rules(moves, AND in kinds and OR in kinds, XOR in kinds, NOT in kinds, limits.max_gates, limits.max_depth)


def literal_moves(gates: list[int], can_negate: bool) -> Integers:
    """Each way to join a node to a literal: the gate, whether the input is negated, and whether the node's
    value changes where (node, input) is (0, 0), (0, 1), (1, 0) and (1, 1)."""
    node, bit = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    moves = []
    for negated in range(1 + can_negate):
        x = bit ^ negated
        for gate in [REPLACE, *gates]:
            output = x if gate == REPLACE else TRUTH[-gate] >> (2 * node + x) & 1
            moves.append([gate, negated, *(output ^ node)])
    return np.array(moves, dtype=np.int64)


@kernel
def put(out: Code, at: int, code: Code) -> int:
    for offset in range(len(code)):
        out[at + offset] = code[offset]
    return at + len(code)


@inline_kernel
def put_literal(out: Code, at: int, index: int, negated: int) -> int:
    out[at] = NOT
    out[at + negated] = index
    return at + negated + 1


@kernel
def best_lane(a: Integers, times_a: int, b: Integers, times_b: int, noise: Integers) -> int:
    """The greatest `a * times_a + b * times_b + noise`, times LANES, plus the lane that has it."""
    best = NEVER * LANES
    for lane in range(LANES):
        best = max(best, (a[lane] * times_a + b[lane] * times_b + noise[lane]) * LANES + lane)
    return best


@kernel
def offer_literals(code: Code, step: Step, index: Integers, moves: Integers, desk: Desk) -> None:
    """The node joined to a literal, or replaced by one."""
    tallies, totals, gains, node = desk.care.tallies, desk.care.totals, desk.gains, step.node
    for value in range(2):
        for lane in range(LANES):
            gains[value, lane] = tallies[value, WRONG, lane] - tallies[value, RIGHT, lane]
    for move in range(len(moves)):
        gate, negated, flips = moves[move, 0], moves[move, 1], moves[move, 2:]
        if gate != REPLACE and step.room < 1:
            continue
        key = best_lane(gains[0], flips[1] - flips[0], gains[1], flips[3] - flips[2], desk.noise)
        score = key // LANES + step.price * (desk.trace.gates[node] if gate == REPLACE else -1)
        score += flips[0] * (totals[0, WRONG] - totals[0, RIGHT])
        score += flips[2] * (totals[1, WRONG] - totals[1, RIGHT])
        if score > desk.offer[SCORE]:
            desk.draft[0] = gate
            at = 0 if gate == REPLACE else put(desk.draft, 1, code[node : desk.trace.end[node]])
            desk.offer[SCORE] = score
            desk.offer[LENGTH] = put_literal(desk.draft, at, index[key % LANES], negated)


@kernel
def gain_of_flips(gains: tuple[int, int, int, int], flips: int) -> int:
    return (flips & 1) * gains[0] + (flips >> 1 & 1) * gains[1] + (flips >> 2 & 1) * gains[2] + (flips >> 3) * gains[3]


@kernel
def offer_gates(code: Code, step: Step, rows: Rows, moves: Integers, desk: Desk) -> None:
    """Another kind of gate, or a child, in the place of the node's gate."""
    trace, gate = desk.trace, step.node
    while code[gate] == NOT:
        gate += 1
    if code[gate] >= 0:
        return
    gains, truth = gains_by_children(gate, rows, trace, desk.care), TRUTH[-code[gate]]
    for kind in moves[:, 0]:
        if kind != REPLACE and kind != code[gate]:
            score = gain_of_flips(gains, truth ^ TRUTH[-kind]) + desk.noise[-kind]
            if score > desk.offer[SCORE]:
                desk.offer[SCORE], desk.offer[LENGTH] = score, put(desk.draft, 0, code[step.node : trace.end[gate]])
                desk.draft[gate - step.node] = kind
    for side, child in enumerate((gate + 1, trace.end[gate + 1])):
        score = gain_of_flips(gains, truth ^ TRUTH[side]) + desk.noise[LANES + side]
        score += step.price * (trace.gates[gate] - trace.gates[child]) + step.heat * HEAD_START
        if score > desk.offer[SCORE]:
            inverted, start = (gate - step.node) % 2, child
            while code[start] == NOT:
                inverted, start = 1 - inverted, start + 1
            desk.draft[0] = NOT
            desk.offer[SCORE] = score
            desk.offer[LENGTH] = put(desk.draft, inverted, code[start : trace.end[child]])


@kernel
def best_literal(value: int, bonus: int, can_negate: bool, desk: Desk) -> tuple[int, int, int]:
    """The literal on whose rows it pays best to flip the node from `value`: (gain, lane, negated)."""
    tallies, totals = desk.care.tallies[value], desk.care.totals[value]
    best, best_negated = NEVER * LANES, 0
    for negated in range(2):
        if can_negate or negated == value:  # Flipping from 1 writes the literal's complement.
            sign = 1 - 2 * negated
            key = best_lane(tallies[WRONG], sign * bonus, tallies[RIGHT], -sign, desk.noise)
            key += negated * (totals[WRONG] * bonus - totals[RIGHT]) * LANES
            if key > best:
                best, best_negated = key, negated
    return best // LANES, best % LANES, best_negated


@kernel
def offer_pair(code: Code, step: Step, rows: Rows, inputs: Inputs, block: int, rules: Rules, desk: Desk) -> None:
    """`node OR (x AND z)`, `node AND (x OR z)` or, less often, `node XOR (x AND z)`. This uses up the care set."""
    care, draft, value = desk.care, desk.draft, draw_below(desk.stream, 2)
    by_xor = rules.can_xor and draw_below(desk.stream, 8) == 0
    if by_xor:
        merge_sides(care)
        value = 0
    wrong, right = care.totals[value, WRONG], care.totals[value, RIGHT]
    if wrong <= 2 * step.price:
        return
    # The first literal need only keep the wrong rows in reach: the second will drop more of the right ones.
    bonus = (right // wrong + 2) * (1 + draw_below(desk.stream, 4)) // 4 + 1
    _, lane, first_negated = best_literal(value, bonus, rules.can_negate, desk)
    first = inputs.ids[block, lane]
    narrow_side(value, rows.planes[first], first_negated, care)
    block = draw_below(desk.stream, len(inputs.blocks))
    tally_side(value, rows.weight, inputs.blocks[block], care)
    gain, lane, negated = best_literal(value, 1, rules.can_negate, desk)
    if gain - 2 * step.price > desk.offer[SCORE]:
        at = put(draft, 1, code[step.node : desk.trace.end[step.node]])
        draft[0], draft[at] = (AND, OR) if value else (XOR if by_xor else OR, AND)
        at = put_literal(draft, at + 1, first, first_negated ^ value)
        desk.offer[LENGTH] = put_literal(draft, at, inputs.ids[block, lane], negated ^ value)


@kernel
def regroup(code: Code, node: int, desk: Desk) -> int:
    """Draft (a . b) . c as (a . c) . b. The function stays, but other groups of inputs can now be changed."""
    gate, end = code[node], desk.trace.end
    if gate != AND and gate != OR and gate != XOR:
        return 0
    inner, outer = node + 1, end[node + 1]
    if code[inner] != gate or (code[outer] == gate and draw_below(desk.stream, 2)):
        inner, outer = outer, inner
    if code[inner] != gate:
        return 0
    stays, leaves = inner + 1, end[inner + 1]
    if draw_below(desk.stream, 2):
        stays, leaves = leaves, stays
    desk.draft[0] = desk.draft[1] = gate
    at = 2
    for part in (stays, outer, leaves):
        at = put(desk.draft, at, code[part : end[part]])
    return at


@kernel
def best_move(code: Code, step: Step, rows: Rows, inputs: Inputs, rules: Rules, desk: Desk) -> int:
    """Draft a new subtree for the node, and return its length: 0 if standing still is best."""
    trace, care, node = desk.trace, desk.care, step.node
    depth = find_care_set(code, node, rows, trace, care.rows)
    if depth + trace.height[node] >= rules.max_depth:
        step = Step(node, step.price, step.heat, 0)
    split_care_set(node, rows, trace, care)
    block = draw_below(desk.stream, len(inputs.blocks))
    for value in range(2):
        tally_side(value, rows.weight, inputs.blocks[block], care)
    draws = GUMBEL[draw_below(desk.stream, len(GUMBEL) - len(desk.noise)) :]
    for lane in range(len(desk.noise)):
        desk.noise[lane] = draws[lane] * step.heat
    desk.offer[SCORE], desk.offer[LENGTH] = desk.noise[-1] + step.heat * HEAD_START, 0
    offer_literals(code, step, inputs.ids[block], rules.moves, desk)
    offer_gates(code, step, rows, rules.moves, desk)
    if rules.can_pair and step.room >= 2 and draw_below(desk.stream, 2):
        offer_pair(code, step, rows, inputs, block, rules, desk)
    return desk.offer[LENGTH]


@kernel
def splice(code: Code, start: int, end: int, draft: Code, length: int) -> int:
    """Finish `draft`, which holds a new `code[start:end]`, as the whole tree. Returns 0 if nothing changes."""
    same = length == end - start
    for offset in range(length - 1, -1, -1):
        same = same and draft[offset] == code[start + offset]
        draft[start + offset] = draft[offset]
    if same:
        return 0
    put(draft, 0, code[:start])
    return put(draft, start + length, code[end:])


@kernel
def burst(heats: NDArray[np.float64], rows: Rows, inputs: Inputs, rules: Rules, cost: Cost, desk: Desk) -> float:
    """Take a step from `desk.code` at each of `heats`, in nats. Returns the cost of `desk.best`."""
    trace, length = desk.trace, desk.lengths[0]
    run_code(desk.best[: desk.lengths[1]], rows.planes, trace)
    best_cost = error_length(weighted_errors(rows, trace), cost) + cost.gate * trace.gates[0]
    run_code(desk.code[:length], rows.planes, trace)
    nat = weight_per_nat(weighted_errors(rows, trace), cost)
    for heat in heats:
        code, node = desk.code[:length], draw_below(desk.stream, length)
        while node and code[node - 1] == NOT:
            node -= 1
        drafted = regroup(code, node, desk) if draw_below(desk.stream, 2) else 0
        if not drafted:
            step = Step(node, int(cost.gate * nat), int(heat * nat / NOISE_UNIT), rules.max_gates - trace.gates[0])
            drafted = best_move(code, step, rows, inputs, rules, desk)
        drafted = splice(code, node, trace.end[node], desk.draft, drafted) if drafted else 0
        if not drafted:
            continue
        run_code(desk.draft[:drafted], rows.planes, trace)
        if trace.height[0] > rules.max_depth or drafted + MOST_NODES_ADDED > len(desk.draft):
            run_code(code, rows.planes, trace)
            continue
        length = put(desk.code, 0, desk.draft[:drafted])
        errors = weighted_errors(rows, trace)
        nat = weight_per_nat(errors, cost)
        new_cost = error_length(errors, cost) + cost.gate * trace.gates[0]
        if new_cost < best_cost:
            best_cost = new_cost
            desk.lengths[1] = put(desk.best, 0, desk.code[:length])
    desk.lengths[0] = length
    return best_cost
