"""A grader's rule in C and in Python: a sum of weights for each grade, best first."""

from collections.abc import Iterator
from typing import Any

import numpy as np


def _tests(rule: Any, both: str, constant: str) -> Iterator[tuple[list[str], int]]:
    """For each grade but the last: the terms of its sum, and its class index."""
    n_measures = len(rule.weights)
    for limits, index in zip(rule.limits, rule.class_indices.tolist(), strict=False):
        terms = [str(rule.weights[~np.isfinite(limits)].sum())]
        for measure in np.flatnonzero(np.isfinite(limits) & (rule.weights > 0)):
            bound = f"{'<' if rule.directions[measure] > 0 else '>'} {constant.format(float(limits[measure]))}"
            cameras = [f"x[{camera * n_measures + measure}] {bound}" for camera in range(rule.n_cameras)]
            terms.append(f"{rule.weights[measure]} * ({both.join(cameras)})")
        yield terms, index


def c_grader_body(rule: Any) -> list[str]:
    body = ["long passed;", "(void)x;"]
    for (first, *others), index in _tests(rule, " && ", "(@_REAL){!r}"):
        body += [f"passed = {first};", *(f"passed += {term};" for term in others)]
        body.append(f"if (passed >= {rule.quota}) return {index};")
    return [*body, f"return {rule.class_indices[-1]};"]


def python_grader_body(rule: Any) -> list[str]:
    body = []
    for (first, *others), index in _tests(rule, " and ", "{!r}"):
        body += [f"passed = {first}", *(f"passed += {term}" for term in others)]
        body += [f"if passed >= {rule.quota}:", f"    return LABELS[{index}]"]
    return [*body, f"return LABELS[{rule.class_indices[-1]}]"]
