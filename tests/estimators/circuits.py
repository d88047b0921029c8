from jingpac import BackpropClassifier, GPClassifier, HybridClassifier


def quick_gp(**settings):
    return GPClassifier(**{"generations": 3, "n_steps": 300} | settings)


ESTIMATORS = {
    "guided": (quick_gp(), ""),
    "classic": (GPClassifier(search="classic", population_size=100, generations=6), ""),
    "committee": (GPClassifier(n_programs=5, generations=2, n_steps=30), ""),
    "hybrid": (HybridClassifier(gp=quick_gp(), fallback=BackpropClassifier(hidden_layer_sizes=(8,))), "gp__"),
}
ENDLESS = {name: {"generations": 10**7} for name in ESTIMATORS}
