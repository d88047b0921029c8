"""Every estimator, with a budget that keeps the shared suite quick. Each module here lists one method's.

`ESTIMATORS` maps a name to the estimator and the prefix of its long run's parameters. `ENDLESS` maps it to
settings, without the prefix, under which that run would go on for hours.
"""

from importlib import import_module
from pkgutil import iter_modules

_METHODS = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
ESTIMATORS = {name: entry for method in _METHODS for name, entry in method.ESTIMATORS.items()}
ENDLESS = {name: entry for method in _METHODS for name, entry in method.ENDLESS.items()}
