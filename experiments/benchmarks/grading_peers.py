"""The threshold grader's peers. Each is given the true order of the grades, and the worst camera's readings."""

import numpy as np
from scipy.optimize import differential_evolution


def worst_camera(X, n_cameras=4):
    return X.reshape(len(X), n_cameras, -1).max(axis=1)


def n_right(limits, worst, y):
    """Rows that the source's rule grades as `y` (1, 2 or 3)."""
    first, second = ((worst < row).all(axis=1) for row in limits)
    return int(np.sum(np.where(first, 1, np.where(second, 2, 3)) == y))


def cp_sat(worst, y, seconds=30):
    """The most rows right, and whether that is proved. Limits are order-encoded, so that all is clauses."""
    from ortools.sat.python import cp_model

    model, passes = cp_model.CpModel(), [[[] for _ in y] for _ in range(2)]
    for readings in worst.T:
        levels, ranks = np.unique(readings, return_inverse=True)
        below = [[model.new_bool_var("") for _ in levels] for _ in range(2)]
        for grade in range(2):
            for lower, higher in zip(below[grade], below[grade][1:], strict=False):
                model.add_implication(higher, lower)
            for row, rank in enumerate(ranks):
                passes[grade][row].append(below[grade][rank])
        for strict, loose in zip(*below, strict=True):
            model.add_implication(strict, loose)
    right = [model.new_bool_var("") for _ in y]
    for row, grade in enumerate(y):
        if grade < 3:
            model.add_bool_and(passes[grade - 1][row]).only_enforce_if(right[row])
        if grade > 1:
            model.add_bool_or([~passed for passed in passes[grade - 2][row]]).only_enforce_if(right[row])
    model.maximize(sum(right))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, seconds
    solver.parameters.optimize_with_core = True  # Its quickest single strategy here.
    status = solver.solve(model)
    return round(solver.objective_value), status == cp_model.OPTIMAL


def scipy_evolution(worst, y, seed, iterations=200):
    """Rows right after `differential_evolution`, with a vectorised objective."""
    columns = np.ascontiguousarray(worst.T, np.float32)
    wanted = [y == grade for grade in (1, 2, 3)]

    def n_wrong(genes):
        limits = np.sort(genes.reshape(2, -1, 1), axis=0).astype(np.float32)
        first, second = (columns < limits).all(axis=1)
        return len(y) - np.count_nonzero(first & wanted[0] | second & ~first & wanted[1] | ~second & wanted[2])

    bounds = list(zip(worst.min(axis=0), worst.max(axis=0) + 1, strict=True)) * 2
    result = differential_evolution(n_wrong, bounds, popsize=4, maxiter=iterations, tol=0, polish=False, seed=seed)
    return len(y) - round(result.fun)


class Lincs:
    """MR-Sort by lincs' weights-profiles-breed heuristic: nine models, 20 iterations. Grade 0 is the worst."""

    def __init__(self, higher_is_better, lowest, highest, n_grades, seed, iterations=20):
        from lincs import classification as lc

        self.lc, self.seed, self.iterations = lc, seed, iterations
        ways = lc.Criterion.PreferenceDirection
        criteria = [
            lc.Criterion(f"c{index}", lc.Criterion.RealValues(ways.increasing if up else ways.decreasing, low, high))
            for index, (up, low, high) in enumerate(zip(higher_is_better, lowest - 1.0, highest + 1.0, strict=True))
        ]
        self.problem = lc.Problem(criteria, [lc.Category(str(grade)) for grade in range(n_grades)])

    def alternatives(self, X, grades=None):
        lc, grades = self.lc, [None] * len(X) if grades is None else grades.tolist()
        profiles = ([lc.Performance(lc.Performance.Real(value)) for value in row] for row in X.tolist())
        return lc.Alternatives(self.problem, [lc.Alternative("", *pair) for pair in zip(profiles, grades, strict=True)])

    def fit(self, alternatives):
        lc, method = self.lc, self.lc.LearnMrsortByWeightsProfilesBreed
        data = lc.PreprocessedLearningSet(self.problem, alternatives)
        models = method.ModelsBeingLearned(data, 9, self.seed)
        start = lc.InitializeProfilesForProbabilisticMaximalDiscriminationPowerPerCriterion(data, models)
        weights = lc.OptimizeWeightsUsingGlop(data, models)
        profiles = lc.ImproveProfilesWithAccuracyHeuristicOnCpu(data, models)
        breeding = lc.ReinitializeLeastAccurate(models, start, weights, 4)
        stops = [
            lc.TerminateAfterIterations(models, self.iterations),
            lc.TerminateAtAccuracy(models, len(alternatives.alternatives)),
        ]
        stop = lc.TerminateWhenAny(stops)
        self.model = method(data, models, start, weights, profiles, breeding, stop).perform()
        return self

    def predict(self, X):
        alternatives = self.alternatives(X)
        self.lc.classify_alternatives(self.problem, self.model, alternatives)
        return np.array([alternative.category_index for alternative in alternatives.alternatives])
