from jingpac import LSystemClassifier

ESTIMATORS = {"lsystem": (LSystemClassifier(population_size=8, generations=2, max_hidden=4, max_epochs=40), "")}
ENDLESS = {"lsystem": {"generations": 10**7, "patience": None}}
