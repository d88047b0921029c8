"""FANN's cascade training, for the system's Python, which has Debian's python3-fann2. JSON comes in and goes out."""

import json
import re
import sys
import tempfile
import time
from pathlib import Path

from fann2 import libfann


def tanh_cascade():
    """The binding cannot set the candidates' activation functions, but a saved network can."""
    template, network = libfann.neural_net(), libfann.neural_net()
    template.create_shortcut_array([2, 1])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cascade.net")
        template.save(str(path))
        text = re.sub(r"(cascade_activation_\w+_count)=.*", r"\1=1", path.read_text())
        text = re.sub(r"(cascade_activation_functions)=.*", rf"\1={libfann.SIGMOID_SYMMETRIC} ", text)
        path.write_text(re.sub(r"(cascade_activation_steepnesses)=.*", r"\1=1.0 ", text))
        network.create_from_file(str(path))
    return network


def one_run(job):
    data, network = libfann.training_data(), tanh_cascade()
    data.set_train_data(job["X"], [[2.0 * label - 1] for label in job["y"]])
    network.set_training_algorithm(libfann.TRAIN_RPROP)
    network.set_activation_function_output(libfann.SIGMOID_SYMMETRIC)
    network.set_train_error_function(libfann.ERRORFUNC_LINEAR)
    network.set_train_stop_function(libfann.STOPFUNC_BIT)
    network.set_bit_fail_limit(job["bit_fail_limit"])
    network.set_cascade_num_candidate_groups(job["n_candidates"])
    started = time.perf_counter()
    network.cascadetrain_on_data(data, 50, 0, 0)
    seconds = time.perf_counter() - started
    answers = [[int(network.run(row)[0] > 0) for row in job[key]] for key in ("X", "between")]
    return {"seconds": seconds, "units": network.get_total_neurons() - 4, "answers": answers}


if __name__ == "__main__":
    job = json.load(sys.stdin)
    json.dump([one_run(job) for _ in range(job["n_runs"])], sys.stdout)
