"""neat-python on XOR, with the settings of the XOR example that it ships."""

import configparser
import tempfile
import time
from pathlib import Path

import neat

from jingpac.datasets import make_parity

MOST_GENERATIONS = 300


def _gene(name, mean, deviation, power, mutated, replaced):
    values = {"init_mean": mean, "init_stdev": deviation, "init_type": "gaussian", "min_value": -30, "max_value": 30}
    values |= {"mutate_power": power, "mutate_rate": mutated, "replace_rate": replaced}
    return {f"{name}_{key}": value for key, value in values.items()}


def _fixed(name, value):
    return {f"{name}_default": value, f"{name}_options": value, f"{name}_mutate_rate": 0}


SETTINGS = {
    "NEAT": {"pop_size": 150, "fitness_criterion": "max", "fitness_threshold": 3.9}
    | {"reset_on_extinction": False, "no_fitness_termination": False},
    "DefaultGenome": {"num_inputs": 2, "num_hidden": 0, "num_outputs": 1}
    | {"feed_forward": True, "initial_connection": "full_direct"}
    | {"conn_add_prob": 0.5, "conn_delete_prob": 0.5, "node_add_prob": 0.2, "node_delete_prob": 0.2}
    | {"compatibility_disjoint_coefficient": 1, "compatibility_weight_coefficient": 0.5}
    | {"enabled_default": True, "enabled_mutate_rate": 0.01}
    | {"enabled_rate_to_true_add": 0, "enabled_rate_to_false_add": 0}
    | {"single_structural_mutation": False, "structural_mutation_surer": "default"}
    | _fixed("activation", "sigmoid")
    | _fixed("aggregation", "sum")
    | _gene("weight", 0, 1, 0.5, 0.8, 0.1)
    | _gene("bias", 0, 1, 0.5, 0.7, 0.1)
    | _gene("response", 1, 0, 0, 0, 0),
    "DefaultSpeciesSet": {"compatibility_threshold": 3},
    "DefaultStagnation": {"species_fitness_func": "max", "max_stagnation": 20, "species_elitism": 2},
    "DefaultReproduction": {"elitism": 2, "survival_threshold": 0.2, "min_species_size": 2},
}


def _config():
    parser = configparser.ConfigParser()
    parser.read_dict(SETTINGS)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "xor.ini"
        with path.open("w") as file:
            parser.write(file)
        parts = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        return neat.Config(*parts, str(path))


def run_neat(seed):
    """Seconds to the first network with every row on the right side of 0.5, and its hidden units. NaN if none comes.

    That is sooner than the example's own goal, a squared error under 0.1.
    """
    config, (X, y), found = _config(), make_parity(2), []
    rows = list(zip(X.astype(float).tolist(), y.tolist(), strict=True))

    def evaluate(genomes, config):
        for _, genome in genomes:
            network = neat.nn.FeedForwardNetwork.create(genome, config)
            misses = [abs(network.activate(row)[0] - label) for row, label in rows]
            genome.fitness = len(rows) - sum(miss**2 for miss in misses)
            if max(misses) < 0.5:
                found.append((time.perf_counter() - started, len(network.node_evals) - 1))
                genome.fitness = len(rows)

    started = time.perf_counter()
    neat.Population(config, seed=seed).run(evaluate, MOST_GENERATIONS)
    return found[0] if found else (float("nan"),) * 2
