"""Fitness from another program."""

import math
import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from joblib import effective_n_jobs, parallel_config

from jingpac.core.parameters import check_count
from jingpac.core.text import printable
from jingpac.evolution.toolbox import BatchEvaluator, FitnessValues
from jingpac.grading.given import is_list
from jingpac.grading.problem import Genes, GradingProblem
from jingpac.grading.table import cell_text

POLL_SECONDS = 0.1  # How soon a call notices that the run has ended.


class ExternalFitness(BatchEvaluator):
    """Runs `command` once for each distinct genome, `n_jobs` calls at a time.

    The program reads a line of limits for each grade but the worst, and under the vote rule a line of weights
    and a line with the quota. It prints a score, of which more is better, or a line with the grade of each
    training row. `labels` are the grades, best first.
    """

    def __init__(
        self, problem: GradingProblem, labels: Sequence[Any], command: Any, timeout: float, n_jobs: int | None
    ) -> None:
        if not is_list(command) or not len(command):
            raise ValueError(f"command must be a list of a program and its arguments, not {command!r}")
        check_count("n_jobs", n_jobs, -1000, optional=True)
        self.problem, self.command, self.timeout = problem, [str(part) for part in command], timeout
        with parallel_config(backend="threading"):  # The calls run here, so a cluster's cores do not count.
            self.n_workers = effective_n_jobs(n_jobs)
        self.grades = {str(label).strip(): grade for grade, label in enumerate(labels)}
        self.scores: dict[str, float] = {}

    def many(self, individuals: Sequence[Genes]) -> list[FitnessValues]:
        requests = [self._request(genome) for genome in individuals]
        new = [request for request in dict.fromkeys(requests) if request not in self.scores]
        ended = threading.Event()
        with ThreadPoolExecutor(self.n_workers) as pool:
            try:
                self.scores.update(zip(new, pool.map(self._score, new, [ended] * len(new)), strict=True))
            finally:
                ended.set()
        return [(self.scores[request],) for request in requests]

    def _request(self, genome: Genes) -> str:
        rule = self.problem.literal_rule(genome)
        lines = rule.limits.tolist() + ([rule.weights.tolist(), [rule.quota]] if self.problem.aim.vote else [])
        return "".join(" ".join(str(x) if math.isinf(x) else cell_text(x) for x in line) + "\n" for line in lines)

    def _score(self, request: str, ended: threading.Event) -> float:
        lines = [line.strip() for line in self._call(request, ended).splitlines() if line.strip()]
        truth = self.problem.grades
        if len(lines) == 1:
            with suppress(ValueError):
                if math.isfinite(score := float(lines[0])):
                    return score
            lines = lines[0].split()
        if len(lines) != len(truth):
            shown = f"{len(lines)} values, starting with {lines[0][:80]!r}" if lines else "nothing"
            raise self._error(f"printed {shown}; it must print one finite score, or {len(truth)} grades")
        if strange := [line for line in lines if line not in self.grades]:
            raise self._error(f"printed the grade {strange[0][:80]!r}, which is not one of {list(self.grades)}")
        return len(truth) - float(self.problem.aim.costs[truth, [self.grades[line] for line in lines]].sum())

    def _call(self, request: str, ended: threading.Event) -> str:
        if ended.is_set():
            raise self._error("was cancelled")
        pipe, deadline = subprocess.PIPE, time.monotonic() + self.timeout
        try:
            process = subprocess.Popen(self.command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        except OSError as error:
            raise self._error(f"could not be started: {error.strerror}") from None
        with process:
            unsent: bytes | None = request.encode()
            while True:
                try:
                    output, errors = process.communicate(unsent, min(POLL_SECONDS, self.timeout))
                    break
                except subprocess.TimeoutExpired:
                    unsent = None
                if ended.is_set() or time.monotonic() >= deadline:
                    _kill(process)
                    raise self._error(f"gave no answer within command_timeout={self.timeout} seconds")
        if process.returncode:
            last_words = errors.decode(errors="replace").strip().splitlines()[-1:]
            raise self._error(": ".join([f"failed with exit status {process.returncode}", *last_words]))
        return output.decode("utf-8-sig", errors="replace")

    def _error(self, what: str) -> ValueError:
        return ValueError(printable(f"command `{shlex.join(self.command)}` {what}"))


def _kill(process: subprocess.Popen[bytes]) -> None:
    """End the program and, where there are process groups, all that it started."""
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
