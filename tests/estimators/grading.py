from jingpac import ThresholdGrader

ESTIMATORS = {
    "grader": (ThresholdGrader(n_steps=40), ""),
    "grader-vote": (ThresholdGrader(rule="vote", n_steps=40), ""),
    "grader-classic": (ThresholdGrader(search="classic", generations=15), ""),
}
ENDLESS = {name: {"generations": 10**7, "patience": 10**7} for name in ESTIMATORS}
