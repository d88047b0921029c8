"""Models that leave Python: C, Verilog, AIGER, a stand-alone Python function, and a grader's table."""

from jingpac.export.writing import Exported, export_model

__all__ = ["Exported", "export_model"]
