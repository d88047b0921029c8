"""Genomes in a checkpoint."""

from jingpac.core.stored import Document, stored_count, stored_floats
from jingpac.evolution.snapshot import Codec, read_numbers
from jingpac.lsystem.front import Trial
from jingpac.lsystem.genome import Genome


class GenomeCodec(Codec):
    attributes = Codec.attributes | {"front"}

    def pack(self, individual: Genome) -> Document:
        front = [trial._asdict() for trial in getattr(individual, "front", ())]
        return {"codons": list(individual), "front": front}

    def fill(self, blank: Genome, document: Document) -> None:
        blank[:] = _codons(document)
        blank.front = tuple(map(_trial, document["front"]))


def _trial(document: Document) -> Trial:
    size = stored_count(document, "n_hidden"), stored_count(document, "n_links")
    return Trial(float(stored_floats(document, "error", ())), *size, tuple(_codons(document)))


def _codons(document: Document) -> list[int]:
    """Any finite numbers spell a grammar."""
    stored_floats(document, "codons", (None,))
    return read_numbers(document["codons"])
