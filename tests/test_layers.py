import ast
from pathlib import Path

import jingpac

# Imports point down this list, never up or sideways.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"gui"},
    {"study", "matlab"},
    {"plots", "export", "datasets"},
    {"io", "scores"},
    {"hybrid"},
    {"gp", "grading", "lsystem"},
    {"evolution", "nn"},
    {"core"},
]


def names_reached(node):
    """What follows `jingpac.`, in an import of any form or as an attribute of the package."""
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        paths = [f"{node.value.id}.{node.attr}"]
    elif isinstance(node, ast.ImportFrom):
        assert not node.level
        paths = [f"{node.module}.{alias.name}" for alias in node.names]
    else:
        paths = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
    return [path.split(".")[1] for path in paths if path.startswith("jingpac.")]


def test_imports_point_down():
    depth = {name: index for index, layer in enumerate(LAYERS) for name in layer}
    root, imports = Path(jingpac.__file__).parent, set()
    for path in set(root.rglob("*.py")) - {root / "__init__.py"}:
        importer = path.relative_to(root).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            homes = (jingpac._HOMES.get(name, name) for name in names_reached(node))
            imports |= {(importer, home) for home in homes if home != "__version__"}
    assert {("gp", "core"), ("study", "datasets"), ("gui", "plots")} <= imports
    assert [(a, b) for a, b in imports if a != b and depth[a] >= depth[b]] == []
