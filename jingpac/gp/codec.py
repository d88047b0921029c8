"""Programs and committees in a checkpoint."""

from typing import Any

from deap.base import Toolbox

from jingpac.core.stored import Document, stored_array
from jingpac.evolution.snapshot import Codec
from jingpac.gp.committee import Boosting, Committee
from jingpac.gp.limits import Limits
from jingpac.gp.primitives import GATE_OF_CODE, Program, decode, encode
from jingpac.gp.problem import BitProblem


class ProgramCodec(Codec):
    def __init__(self, problem: BitProblem, limits: Limits) -> None:
        self.problem, self.limits = problem, limits

    def pack(self, individual: Program) -> Document:
        return {"code": encode([individual]).tolist()}

    def fill(self, blank: Program, document: Document) -> None:
        bits = self.problem.pset.terminals[object]
        code = stored_array(document, "code", (None,), least=min(GATE_OF_CODE), below=len(bits))
        list.__init__(blank, decode(code, bits))  # type: ignore[arg-type]
        self.problem.checked_codes([blank])
        if not self.limits.allow(blank):
            raise ValueError("a program is past max_depth or max_gates")


class CommitteeCodec(Codec):
    attributes = Codec.attributes | {"seated"}

    def __init__(self, boosting: Boosting) -> None:
        self.boosting, self.members = boosting, ProgramCodec(boosting.problem, boosting.limits)

    def pack(self, individual: Committee) -> Document:
        return {"programs": list(map(self.members.pack, individual)), "seated": individual.seated}

    def fill(self, blank: Committee, document: Document) -> None:
        blank[:], blank.seated = [Program() for _ in document["programs"]], bool(document["seated"])
        for program, stored in zip(blank, document["programs"], strict=True):
            self.members.fill(program, stored)
        n_gates = sum(node.arity > 1 for program in blank for node in program)
        if len(blank) != len(self.boosting.labels) or n_gates > self.boosting.limits.max_gates:
            raise ValueError("a committee has the wrong number of programs, or too many gates")


def codec_for(toolbox: Toolbox, limits: Limits) -> Codec:
    """It serves every class's search: they have the same inputs."""
    problem: Any = toolbox.problem
    return CommitteeCodec(problem) if isinstance(problem, Boosting) else ProgramCodec(problem, limits)
