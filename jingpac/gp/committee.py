"""Many small programs a class, one vote each, boosted together.

For the generation loop a whole committee is one individual, and `improve` visits each of its programs once.
"""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, Self

import numpy as np
from deap.base import Toolbox

from jingpac.core.draws import new_stream
from jingpac.core.randomness import GLOBAL_RNG, drawing_from
from jingpac.evolution.toolbox import BatchEvaluator, FitnessValues, base_toolbox
from jingpac.gp.boosting import Floats, Tally, cast_vote, draw_rows, gather_rows, transpose_tiles, weigh_rows
from jingpac.gp.care import LANES, Inputs
from jingpac.gp.cost import Cost
from jingpac.gp.guided import burst, new_desk, rules_for
from jingpac.gp.limits import Limits
from jingpac.gp.planes import NOT, ONES, Code, Integers, Rows, Words, aligned_words, new_trace
from jingpac.gp.primitives import ErrorFitness, Program, decode, encode
from jingpac.gp.problem import BitProblem

MOST_PROGRAMS = 1023
# Taken off the true class's score in training, so that a narrow win still counts as a fault. A committee that is
# small for its table does best with the first, and one with gates to spare with the second.
MARGINS, GATES_PER_CELL = (1.0, 3.5), (1e-4, 3e-3)
# A sample is as large as the table, within the first two sizes; a large table's is a sixth of it, up to the third.
SAMPLE_ROWS = 512, 4096, 16384
GATE_PRICE = 4.0  # In sampled rows, and more in a sample past the usual size.
MOST_TILES = 32  # Words of a sample that are transposed at once.
ROW_WEIGHT = 1 << 20
STRETCH = 2  # After the first sweep a program may take this many shares of the gates, if others leave them.


def vote_strength(n_programs: int) -> float:
    """`eta`: what a vote adds to its class's score."""
    return min(1.6, 3.1 / n_programs**0.5)


class Committee(list[Program]):
    """Programs in class order. Two classes share one group, which votes for the second."""

    def __init__(self, programs: Iterable[Program], seated: bool = False) -> None:
        super().__init__(programs)
        self.seated = seated  # Until the first sweep, every vote counts as a half.
        self.fitness = ErrorFitness()

    def __deepcopy__(self, memo: Any = None) -> Self:
        twin = type(self)(self, self.seated)  # Programs are replaced, never changed, so they can be shared.
        twin.fitness.wvalues = self.fitness.wvalues
        return twin


class Boosting(BatchEvaluator):
    """The fitness of a committee, its mean cross-entropy, and the sweep that lowers it."""

    def __init__(
        self,
        problem: BitProblem,
        class_weights: Floats,
        n_programs: int,
        limits: Limits,
        gate_cost: float,
        n_steps: int,
    ) -> None:
        """`limits.max_gates` is for all the programs together."""
        self.problem, self.table, self.limits = problem, problem.table, limits
        self.n_programs, self.n_steps, self.gate_cost = n_programs, n_steps, gate_cost
        self.n_classes = len(class_weights)
        self.labels = np.repeat(np.arange(self.n_classes == 2, self.n_classes), n_programs).tolist()
        self.word_scale = (class_weights / class_weights.max())[self.table.word_class]
        capacity = (1 + limits.max_gates) * self.table.n_copies / (len(self.table.place) * len(self.table.planes))
        self.margin = np.interp(np.log(capacity), np.log(GATES_PER_CELL), MARGINS)
        self.half_vote = float(np.exp(vote_strength(n_programs) / 2))
        order = np.random.default_rng(0).permutation(len(self.table.planes))
        self.ids = np.resize(order, (-(-len(order) // LANES), LANES))
        self.packed = _packed_rows(self.table.planes, self.ids)

    def _tally(self, codes: Sequence[Code]) -> Tally:
        table, n_words = self.table, len(self.table.real)
        terms, totals = np.ones((self.n_classes, n_words, 64)), np.zeros((n_words, 64))
        terms[table.word_class, np.arange(n_words)] = np.exp(-self.margin)
        trace = new_trace(max(map(len, codes), default=1), n_words)
        for label, code in zip(self.labels, codes, strict=False):
            cast_vote(code, table.planes, trace, self.half_vote, terms[label], totals)
        weights, word_weights = np.empty((n_words, 64), np.int32), np.empty(n_words, np.int64)
        return Tally(terms, terms.sum(axis=0), weights, word_weights, table.word_class, self.word_scale, table.real)

    def _codes(self, committee: Committee) -> list[Code]:
        codes, sizes = self.problem.checked_codes(committee)
        return np.split(codes, np.cumsum(sizes)[:-1])

    def _loss(self, tally: Tally) -> FitnessValues:
        place, words = self.table.place, np.arange(len(tally.real))
        losses = np.log(tally.terms.sum(axis=0) / tally.terms[tally.word_class, words]).ravel()[place]
        return (float(np.average(losses, weights=self.word_scale[place // 64])),)

    def many(self, individuals: Sequence[Committee]) -> list[FitnessValues]:
        return [self._loss(self._tally(self._codes(each) if each.seated else [])) for each in individuals]

    def improve(self, committee: Committee, *, rng: Random = GLOBAL_RNG) -> Committee:
        """Refit each program in turn, the classes taking turns, against the votes of all the others."""
        codes, planes = self._codes(committee), self.table.planes
        tally, sample = self._tally(codes if committee.seated else []), _Sample(self, rng)
        share = self.limits.max_gates // len(codes)
        most = int(STRETCH * share) if committee.seated else share
        spare_gates = self.limits.max_gates - sum(map(_n_gates, codes))
        longest = max(codes, key=len)
        desk = new_desk(longest, most, len(sample.rows.real), sample.stream)
        trace = new_trace(len(desk.code), len(tally.real))
        rules = rules_for(self.problem.pset, self.limits)
        cost = Cost(sample.gate_price, float(ROW_WEIGHT), 1.0)  # For one row, the cost is linear in the errors.
        heats = np.zeros(self.n_steps)  # Drawing the sample is noise enough.
        for member in np.arange(len(codes)).reshape(-1, self.n_programs).T.flat:
            label, code = self.labels[member], codes[member]
            if committee.seated:
                cast_vote(code, planes, trace, 1 / self.half_vote, tally.terms[label], tally.totals)
            sample.draw(label, tally)
            desk.code[: len(code)] = desk.best[: len(code)] = code
            desk.lengths[:] = len(code)
            room = min(most, _n_gates(code) + spare_gates)
            burst(heats, sample.rows, sample.inputs, rules._replace(max_gates=room), cost, desk)
            codes[member] = desk.best[: desk.lengths[1]].copy()
            spare_gates += _n_gates(code) - _n_gates(codes[member])
            cast_vote(codes[member], planes, trace, self.half_vote, tally.terms[label], tally.totals)
        improved = Committee((Program(decode(code, self.problem.pset.terminals[object])) for code in codes), True)
        improved.fitness.values = self._loss(tally)
        return improved


class _Sample:
    """The rows that one program is refitted on."""

    def __init__(self, boosting: Boosting, rng: Random) -> None:
        (least, usual, most), n_rows = SAMPLE_ROWS, len(boosting.table.place)
        n_words = max(least, min(n_rows, usual), min(n_rows // 6, most)) // 512 * 8
        n_tiles = min(n_words, MOST_TILES)
        n_words -= n_words % n_tiles
        self.gate_price = GATE_PRICE * boosting.gate_cost * max(1, 64 * n_words / usual)
        planes, target = aligned_words(len(boosting.table.planes), n_words), aligned_words(n_words)
        self.rows = Rows(planes, target, np.full(n_words, ONES), np.full(n_words, ROW_WEIGHT))
        self.inputs = Inputs(aligned_words(len(boosting.ids), n_words, LANES), boosting.ids)
        self.packed, self.tiles = boosting.packed, aligned_words(64, n_tiles)
        self.drawn, self.stream = np.empty(64 * n_words, np.int64), new_stream(rng.getrandbits(64))

    def draw(self, label: int, tally: Tally) -> None:
        draw_rows(label, weigh_rows(label, tally), tally, self.drawn, self.rows.target, self.stream)
        gather_rows(self.packed, self.drawn, self.rows.planes, self.inputs.ids, self.tiles, self.inputs.blocks)


def _n_gates(code: Code) -> int:
    return int(np.count_nonzero(code < NOT))


def _packed_rows(planes: Words, ids: Integers) -> Words:
    """(rows, blocks): each row's inputs, a block to a word."""
    packed = np.empty((planes.shape[1], 64, len(ids)), np.uint64)
    for block, inputs in enumerate(ids):
        tiles = planes[inputs]
        transpose_tiles(tiles)
        packed[:, :, block] = tiles.T
    return packed.reshape(-1, len(ids))


def committee_toolbox(programs: Toolbox, boosting: Boosting, seeds: list[list[Program]]) -> Toolbox:
    """Lift a toolbox of programs to committees: its operators act on one member, picked at random.

    `seeds` has, for each class, any programs that its members should start from.
    """
    toolbox = base_toolbox(boosting, boosting)
    toolbox.register("clone", Committee.__deepcopy__)
    toolbox.register("individual", _new_committee, programs, [seeds[label] for label in boosting.labels])
    toolbox.register("select", programs.select)
    toolbox.register("mate", _vary_a_member, programs.mate, boosting.limits.max_gates)
    toolbox.register("mutate", _vary_a_member, programs.mutate, boosting.limits.max_gates)
    toolbox.register("improve", boosting.improve)
    return toolbox


def _new_committee(programs: Toolbox, seeds: list[list[Program]], *, rng: Random = GLOBAL_RNG) -> Committee:
    with drawing_from(rng, programs.population) as (population,):
        return Committee(own[0] if own else new for own, new in zip(seeds, population(n=len(seeds)), strict=True))


def _vary_a_member(
    operator: Any, max_gates: int, *committees: Committee, rng: Random = GLOBAL_RNG
) -> tuple[Committee, ...]:
    member = rng.randrange(len(committees[0]))
    with drawing_from(rng, operator) as (vary,):
        children = vary(*(Program(committee[member]) for committee in committees))
    for committee, child in zip(committees, children, strict=True):
        if _n_gates(encode([*committee[:member], child, *committee[member + 1 :]])) <= max_gates:
            committee[member] = child
    return committees
