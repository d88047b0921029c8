from jingpac import BackpropClassifier

ESTIMATORS = {"backprop": (BackpropClassifier(hidden_layer_sizes=(8,)), "")}
ENDLESS = {"backprop": {"max_epochs": 10**8}}
