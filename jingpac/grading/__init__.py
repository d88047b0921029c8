"""Grading by limits on camera readings: the rule, its DEAP toolbox and its estimator."""

from jingpac.grading.grader import ThresholdGrader, make_toolbox
from jingpac.grading.operators import Genome
from jingpac.grading.rule import GradingRule

__all__ = ["Genome", "GradingRule", "ThresholdGrader", "make_toolbox"]
