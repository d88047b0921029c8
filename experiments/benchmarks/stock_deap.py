"""The peer: DEAP's own `eaSimple` at its best, on bit columns packed into Python integers."""

import operator
import random
import time
from dataclasses import dataclass

import numpy as np
from deap import algorithms, base, creator, gp, tools

POPULATION, GENERATIONS, MAX_HEIGHT = 500, 100, 17

creator.create("StockFitness", base.Fitness, weights=(-1.0,))
creator.create("StockTree", gp.PrimitiveTree, fitness=creator.StockFitness)


@dataclass
class StockRun:
    fired: np.ndarray  # (test rows, classes)
    seconds: float
    n_evaluations: int


def packed(column):
    return int.from_bytes(np.packbits(column, bitorder="little").tobytes(), "little")


def unpacked(number, n_rows):
    octets = (number & ((1 << n_rows) - 1)).to_bytes((n_rows + 7) // 8, "little")
    return np.unpackbits(np.frombuffer(octets, np.uint8), count=n_rows, bitorder="little")


def stock_toolbox(pset, columns, target):
    positives, negatives = packed(target), packed(~target)
    n_positive, n_negative = int(target.sum()), int((~target).sum())

    def weighted_error(tree):
        output = gp.compile(tree, pset)(*columns)
        misses = n_positive - (output & positives).bit_count()
        return ((n_negative / n_positive * misses + (output & negatives).bit_count()) / (2 * n_negative),)

    toolbox = base.Toolbox()
    toolbox.register("grow", gp.genHalfAndHalf, pset, 2, 4)
    toolbox.register("individual", tools.initIterate, creator.StockTree, toolbox.grow)
    toolbox.register("population", tools.initRepeat, list, toolbox.individual)
    toolbox.register("evaluate", weighted_error)
    toolbox.register("select", tools.selTournament, tournsize=7)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("branch", gp.genGrow, min_=0, max_=2)
    toolbox.register("mutate", gp.mutUniform, expr=toolbox.branch, pset=pset)
    for name in ("mate", "mutate"):
        toolbox.decorate(name, gp.staticLimit(operator.attrgetter("height"), MAX_HEIGHT))
    return toolbox


def run_stock_deap(X, y, X_test, seed, generations=GENERATIONS):
    random.seed(seed)
    started = time.perf_counter()
    pset = gp.PrimitiveSet("bits", X.shape[1])
    for function, arity in ((operator.and_, 2), (operator.or_, 2), (operator.xor, 2), (operator.invert, 1)):
        pset.addPrimitive(function, arity)
    columns = [packed(column) for column in X.T]
    champions, n_evaluations = [], 0
    for label in np.unique(y):
        toolbox, best = stock_toolbox(pset, columns, y == label), tools.HallOfFame(1)
        population = toolbox.population(n=POPULATION)
        _, log = algorithms.eaSimple(population, toolbox, 0.5, 0.3, generations, halloffame=best, verbose=False)
        champions.append(best[0])
        n_evaluations += sum(log.select("nevals"))
    seconds = time.perf_counter() - started
    test_columns = [packed(column) for column in X_test.T]
    fired = [unpacked(gp.compile(tree, pset)(*test_columns), len(X_test)) for tree in champions]
    return StockRun(np.column_stack(fired), seconds, n_evaluations)
