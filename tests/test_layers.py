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


def test_imports_point_down():
    depth = {name: index for index, layer in enumerate(LAYERS) for name in layer}
    root, imports = Path(jingpac.__file__).parent, set()
    for path in set(root.rglob("*.py")) - {root / "__init__.py"}:
        importer = path.relative_to(root).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("jingpac."):
                imports.add((importer, node.module.split(".")[1]))
    assert ("gp", "core") in imports
    assert [(a, b) for a, b in imports if a != b and depth[a] >= depth[b]] == []
