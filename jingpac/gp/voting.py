"""From the programs' outputs to an answer, in gates."""

from collections.abc import Sequence
from typing import NamedTuple

from jingpac.gp.arithmetic import Number, constant, count_ones, greater, greatest, minus
from jingpac.gp.builder import TRUE, Builder


class Outputs(NamedTuple):
    votes: list[Number]
    decision: list[int]
    resolved: int


class Ballot(NamedTuple):
    """`margin` is the lead, in votes, with which a committee settles a row."""

    n_classes: int
    n_programs: int
    margin: int

    @property
    def n_groups(self) -> int:
        """Two classes share a committee; single programs come one a class, so that they can disagree."""
        return 1 if self.n_classes == 2 and self.n_programs > 1 else self.n_classes

    @property
    def n_members(self) -> int:
        return self.n_groups * self.n_programs

    def outputs(self, builder: Builder, fired: Sequence[int]) -> Outputs:
        size = self.n_programs
        votes = [count_ones(builder, fired[start : start + size]) for start in range(0, len(fired), size)]
        if size == 1:
            return Outputs(votes, list(fired), builder.exactly_one(fired))
        if len(votes) == 1:
            second = greater(builder, votes[0], constant(size // 2))
            decision = [second ^ 1, second]
        else:
            decision = greatest(builder, votes)[1]
        return Outputs(votes, decision, self.leads_by(builder, votes, self.margin))

    def leads_by(self, builder: Builder, votes: list[Number], lead: int) -> int:
        if lead <= 0:
            return TRUE
        if len(votes) == 1:
            needed = -(-(self.n_programs + lead) // 2)
            for_second = greater(builder, votes[0], constant(needed - 1))
            return builder.or_(for_second, greater(builder, constant(max(0, self.n_programs - needed + 1)), votes[0]))
        bar, reachable = minus(builder, greatest(builder, votes)[0], lead)
        return builder.and_(reachable, builder.exactly_one([greater(builder, count, bar) for count in votes]))

    def most_gates(self) -> int:
        """What the vote logic takes when no two programs are alike."""
        builder = Builder()
        votes, decision, resolved = self.outputs(builder, [builder.test(index) for index in range(self.n_members)])
        return builder.gates_behind([resolved, *decision, *(digit for count in votes for digit in count)])
