"""The generation loop and the selections, for any DEAP toolbox."""

from jingpac.core.stopping import Interrupted
from jingpac.evolution.loop import evolve
from jingpac.evolution.run import Generation, Run
from jingpac.evolution.selection import (
    select_best,
    select_overselection,
    select_proportionate,
    select_tournament,
    select_worst,
)

__all__ = [
    "Generation",
    "Interrupted",
    "Run",
    "evolve",
    "select_best",
    "select_overselection",
    "select_proportionate",
    "select_tournament",
    "select_worst",
]
