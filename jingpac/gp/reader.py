"""A fitted set of programs: its circuit, and how votes become answers, probabilities and confidence."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from jingpac.core.stored import Document, stored_array, stored_count
from jingpac.gp.builder import TRUE, Builder
from jingpac.gp.circuit import Circuit
from jingpac.gp.committee import MOST_PROGRAMS, vote_strength
from jingpac.gp.familiarity import Familiarity
from jingpac.gp.planes import NOR, Code, are_trees
from jingpac.gp.terminals import Terminals
from jingpac.gp.tiebreak import Floats, Tiebreak
from jingpac.gp.voting import Ballot, Outputs


@dataclass(frozen=True, eq=False)
class Reader:
    """Single programs have a `tiebreak`; a committee's votes always decide."""

    codes: list[Code]
    terminals: Terminals
    ballot: Ballot
    circuit: Circuit
    familiarity: Familiarity
    tiebreak: Tiebreak | None = None

    @classmethod
    def compiled(cls, codes: list[Code], terminals: Terminals, ballot: Ballot, familiarity: Familiarity) -> Self:
        """Drop the thresholds that no program reads, and build the circuit."""
        tests, bits_only = terminals.tests, terminals.bits_only
        used = np.unique(np.concatenate([np.flatnonzero(tests.is_bit), *(code[code >= 0] for code in codes)]))
        terminals = replace(terminals, tests=tests[used])
        codes = [np.where(code >= 0, np.searchsorted(used, code), code).astype(np.int32) for code in codes]
        builder = Builder()
        signals = [terminals.signal(builder, index) for index in range(len(used))]
        fired = [builder.program(code.tolist(), signals.__getitem__) for code in codes]
        circuit = Circuit.built(builder, ballot.outputs(builder, fired), bits_only)
        return cls(codes, terminals, ballot, circuit, familiarity)

    def full_circuit(self, min_confidence: float = 0, *, tiebreak: bool = True, fallback: bool = False) -> Circuit:
        """The circuit with a decision on every row, and with `accepted` if there is a least confidence.

        If a `fallback` will judge the unresolved rows, those are accepted whenever they look familiar.
        """
        builder, outputs = self.circuit.reopened()
        accepted = TRUE
        if min_confidence > 0:
            sure = self._sure(builder, outputs, min_confidence)
            sure = builder.or_(sure, outputs.resolved ^ 1) if fallback else sure
            accepted = builder.and_(sure, self.familiarity.signal(builder))
        if self.tiebreak and tiebreak:
            outputs = outputs._replace(decision=self.tiebreak.decision(builder, outputs.decision))
        return Circuit.built(builder, outputs, self.circuit.bits_only, accepted)

    def _sure(self, builder: Builder, outputs: Outputs, min_confidence: float) -> int:
        if self.tiebreak:
            trusted = np.compress(self.tiebreak.precisions() >= min_confidence, outputs.decision).tolist()
            return builder.and_(outputs.resolved, builder.any_of(trusted))
        too_narrow = self._confidence_of(np.arange(self.ballot.n_programs + 1)) < min_confidence
        return self.ballot.leads_by(builder, outputs.votes, int(too_narrow.sum()))

    @cached_property
    def _decider(self) -> Circuit:
        return self.full_circuit() if self.tiebreak else self.circuit

    @cached_property
    def _gatekeeper(self) -> Circuit:
        builder = Builder()
        outputs = Outputs([[TRUE]], [TRUE], self.familiarity.signal(builder))
        return Circuit.built(builder, outputs, self.circuit.bits_only)

    def answers(self, X: NDArray[Any]) -> NDArray[np.int32]:
        return self._decider.winners(X, TRUE)

    def votes(self, X: NDArray[Any]) -> NDArray[np.int32]:
        votes = self.circuit.count_votes(X)
        return np.hstack([self.ballot.n_programs - votes, votes]) if self.ballot.n_groups == 1 else votes

    def leads(self, X: NDArray[Any]) -> NDArray[np.int32]:
        """The votes by which each row's winner is ahead."""
        return np.diff(np.partition(self.votes(X), -2, axis=1)[:, -2:])[:, 0]

    @property
    def _score_per_vote(self) -> float:
        return vote_strength(self.ballot.n_programs) / (2 if self.ballot.n_groups == 1 else 1)

    def _confidence_of(self, leads: NDArray[Any]) -> Floats:
        return expit(self._score_per_vote * leads)

    def probabilities(self, X: NDArray[Any]) -> Floats:
        votes = self.votes(X)
        return self.tiebreak.probabilities(votes) if self.tiebreak else softmax(self._score_per_vote * votes, axis=1)

    def familiar(self, X: NDArray[Any]) -> NDArray[np.bool_]:
        return self._gatekeeper.winners(X) >= 0

    def confidence(self, X: NDArray[Any]) -> Floats:
        if self.tiebreak:
            return np.append(0, self.tiebreak.precisions()).take(
                1 + self.circuit.winners(X), mode="clip"
            ) * self.familiar(X)
        return self._confidence_of(self.leads(X)) * self.familiar(X)

    def to_document(self) -> Document:
        return {
            "n_programs": self.ballot.n_programs,
            "margin": self.ballot.margin,
            "circuit": self.circuit.to_document(),
            "tiebreak": self.tiebreak and self.tiebreak.to_document(),
            "familiarity": self.familiarity.to_document(),
            "terminals": self.terminals.to_document(),
            "programs": [code.tolist() for code in self.codes],
        }

    @classmethod
    def from_document(cls, document: Document, n_columns: int, n_classes: int) -> Self:
        n_programs = stored_count(document, "n_programs", least=1, below=MOST_PROGRAMS + 1)
        ballot = Ballot(n_classes, n_programs, stored_count(document, "margin"))
        terminals = Terminals.from_document(document["terminals"], n_columns)
        codes = [
            stored_array({"programs": code}, "programs", (None,), least=NOR, below=len(terminals)).astype(np.int32)
            for code in document["programs"]
        ]
        whole = all(are_trees(code, np.array([len(code)]), len(terminals)) for code in codes)
        if not whole or len(codes) != ballot.n_members:
            raise ValueError(f"programs must be {ballot.n_members} whole trees")
        circuit = Circuit.from_document(document["circuit"], n_columns, ballot)
        tiebreak = Tiebreak.from_document(document["tiebreak"], n_classes) if n_programs == 1 else None
        return cls(
            codes, terminals, ballot, circuit, Familiarity.from_document(document["familiarity"], n_columns), tiebreak
        )
