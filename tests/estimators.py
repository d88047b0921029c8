"""Every estimator, with a budget that keeps the shared suite quick."""

from jingpac import BackpropClassifier, GPClassifier, HybridClassifier


def quick_gp(**settings):
    return GPClassifier(**{"generations": 3, "n_steps": 300} | settings)


# Each entry: the estimator, and the prefix of the parameters of its long run.
ESTIMATORS = {
    "guided": (quick_gp(), ""),
    "classic": (GPClassifier(search="classic", population_size=100, generations=6), ""),
    "hybrid": (HybridClassifier(gp=quick_gp(), fallback=BackpropClassifier(hidden_layer_sizes=(8,))), "gp__"),
    "backprop": (BackpropClassifier(hidden_layer_sizes=(8,)), ""),
}

# Settings, without the prefix, under which a run would go on for hours.
ENDLESS = {
    "guided": {"generations": 10**7},
    "classic": {"generations": 10**7},
    "hybrid": {"generations": 10**7},
    "backprop": {"max_epochs": 10**8},
}
