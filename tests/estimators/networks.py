from jingpac import BackpropClassifier, BackpropRegressor, CascadeClassifier, CascadeRegressor, PerceptronClassifier

ESTIMATORS = {
    "backprop": (BackpropClassifier(hidden_layer_sizes=(8,), solver="adam"), ""),
    "backprop-regressor": (BackpropRegressor(hidden_layer_sizes=(4,), activation="tansig", max_epochs=20), ""),
    "cascade": (CascadeClassifier(n_candidates=8, max_epochs=24), ""),
    "cascade-regressor": (CascadeRegressor(n_candidates=8, max_epochs=24), ""),
    "perceptron": (PerceptronClassifier(), ""),
}
_ENDLESS_CASCADE = {"max_hidden": 10**6, "early_stopping": False, "error_goal": 0}
ENDLESS = {
    "backprop": {"max_epochs": 10**8},
    "backprop-regressor": {"max_epochs": 10**8, "solver": "adam"},
    "cascade": _ENDLESS_CASCADE,
    "cascade-regressor": _ENDLESS_CASCADE,
    "perceptron": {"max_epochs": 10**8},
}
