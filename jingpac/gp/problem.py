"""One class against the rest: the fitness of a program, and guided improvement."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from deap import gp
from numpy.typing import NDArray

from jingpac.core.draws import new_stream
from jingpac.core.randomness import GLOBAL_RNG
from jingpac.evolution.toolbox import BatchEvaluator, FitnessValues
from jingpac.gp.cost import Cost, error_length, gate_length
from jingpac.gp.guided import burst, new_desk, rules_for
from jingpac.gp.limits import Limits
from jingpac.gp.planes import ONES, ZEROS, Code, Integers, Rows, are_trees, new_trace, run_code, score_codes
from jingpac.gp.primitives import Program, decode, encode
from jingpac.gp.table import BitTable

TOTAL_WEIGHT = 2.0**44  # Fine enough to be exact for a fitness, and leaves the kernels room to multiply.
START_HEAT = 0.4  # In gate lengths; each burst cools from here to zero.
WORD_STEPS_PER_CALL = 1 << 25  # A fraction of a second, after which Ctrl-C is heard.


class BitProblem:
    """The prepared rows of one yes/no target.

    `miss_weight` is the price of a false negative, in false positives; None balances the two sides.
    """

    def __init__(
        self,
        table: BitTable,
        pset: gp.PrimitiveSet,
        positive_class: int,
        miss_weight: float | None,
        class_weights: NDArray[np.float64] | None = None,
    ) -> None:
        self.table, self.pset = table, pset
        weights = np.ones(len(table.class_sizes)) if class_weights is None else class_weights.astype(float)
        weights *= table.class_sizes.sum() / (weights @ table.class_sizes)
        positive = weights[positive_class] * table.class_sizes[positive_class]
        negative = weights @ table.class_sizes - positive
        if miss_weight is None:
            miss_weight = table.class_sizes.sum() / table.class_sizes[positive_class] - 1
        weights[positive_class] *= miss_weight
        self.total_error = (miss_weight * positive + negative) / table.n_copies
        self.balanced_size = max(2 * min(miss_weight * positive, negative) / table.n_copies, 1.0)
        word_weights = np.rint(weights * TOTAL_WEIGHT / (weights @ table.class_sizes)).astype(np.int64)
        target = np.where(table.word_class == positive_class, ONES, ZEROS)
        self.rows = Rows(table.planes, target, table.real, word_weights[table.word_class])

    def outputs(self, program: gp.PrimitiveTree) -> NDArray[np.bool_]:
        """What the program answers on each row."""
        code, _ = self.checked_codes([program])
        trace = new_trace(len(code), len(self.rows.real))
        run_code(code, self.rows.planes, trace)
        source = trace.source[0]
        return self.table.unpack((self.rows.planes[source] if source >= 0 else trace.outputs[~source]) ^ trace.flip[0])

    def errors(self, program: gp.PrimitiveTree) -> NDArray[np.bool_]:
        """Whether the program is wrong on each row, as lexicase selection needs."""
        return self.outputs(program) != self.table.unpack(self.rows.target)

    def score(self, programs: Sequence[gp.PrimitiveTree]) -> tuple[Integers, Integers]:
        """Each program's weight of errors, out of TOTAL_WEIGHT, and its two-input gates."""
        codes, sizes = self.checked_codes(programs)
        errors, gates = np.empty((2, len(programs)), np.int64)
        score_codes(codes, sizes, self.rows, new_trace(sizes.max(initial=1), len(self.rows.real)), errors, gates)
        return errors, gates

    def checked_codes(self, programs: Sequence[gp.PrimitiveTree]) -> tuple[Code, Integers]:
        codes, sizes = encode(programs), np.fromiter(map(len, programs), np.int64, len(programs))
        if not are_trees(codes, sizes, len(self.rows.planes)):
            raise ValueError(f"a program is not a whole tree over this problem's {len(self.rows.planes)} inputs")
        return codes, sizes

    def cost(self, gate_cost: float) -> Cost:
        gate = gate_cost * gate_length(len(self.rows.planes), self.balanced_size)
        return Cost(float(gate), float(TOTAL_WEIGHT / self.total_error), float(self.balanced_size))


@dataclass(eq=False)
class ErrorRate(BatchEvaluator):
    """The classic fitness: `(coeff * fn + fp) / (coeff * pos + neg)`."""

    problem: BitProblem

    def many(self, individuals: Sequence[Program]) -> list[FitnessValues]:
        return list(zip((self.problem.score(individuals)[0] / TOTAL_WEIGHT).tolist(), strict=False))


class GuidedSearch(BatchEvaluator):
    """The guided fitness, a description length in nats per row, and the local search that lowers it."""

    def __init__(self, problem: BitProblem, limits: Limits, gate_cost: float, n_steps: int) -> None:
        self.problem, self.cost = problem, problem.cost(gate_cost)
        self.heats = np.linspace(START_HEAT * problem.cost(1).gate, 0, n_steps)
        self.rules = rules_for(problem.pset, limits)

    def many(self, individuals: Sequence[Program]) -> list[FitnessValues]:
        errors, gates = self.problem.score(individuals)
        return [
            ((error_length(wrong, self.cost) + self.cost.gate * size) / self.cost.n_rows,)
            for wrong, size in zip(errors.tolist(), gates.tolist(), strict=True)
        ]

    def improve(self, program: Program, *, rng: Random = GLOBAL_RNG) -> Program:
        """A burst of guided steps; the program becomes the best tree seen."""
        rows, (code, _) = self.problem.rows, self.problem.checked_codes([program])
        desk = new_desk(code, self.rules.max_gates, len(rows.real), new_stream(rng.getrandbits(64)))
        n_steps = max(1, WORD_STEPS_PER_CALL // len(rows.real))
        for start in range(0, len(self.heats), n_steps):
            length = burst(
                self.heats[start : start + n_steps], rows, self.problem.table.inputs, self.rules, self.cost, desk
            )
        list.__init__(program, decode(desk.best[: desk.lengths[1]], self.problem.pset.terminals[object]))
        program.fitness.values = (length / self.cost.n_rows,)
        return program
