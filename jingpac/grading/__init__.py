"""Grading by limits on camera readings: the rule, its DEAP toolbox and its estimator."""

from jingpac.grading.grader import ThresholdGrader
from jingpac.grading.operators import Genome
from jingpac.grading.rule import GradingRule
from jingpac.grading.toolbox import make_toolbox

__all__ = ["Genome", "GradingRule", "ThresholdGrader", "make_toolbox"]
