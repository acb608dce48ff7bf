"""Lists what a release offers: `python -m tests.released > tests/fixtures/released/COMMIT.txt`."""

import ast
import importlib
import inspect
import pkgutil

import docmt_tf
from docmt_tf.cli.flags import GROUPS


def flags():
    """Such as `--beam_size=4`."""
    return [f"--{f.name}={f.default!r}" for group in GROUPS for f in group.flag_fields()]


def parameters(function):
    """Such as `a, b=, *, c=`: the names, their kinds, and which have a default."""
    plain = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else 0)
        for p in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(plain))[1:-1].replace("=0", "=")


def names():
    """Such as `docmt_tf.options:require(condition, reason)`."""
    for found in pkgutil.walk_packages(docmt_tf.__path__, "docmt_tf."):
        if "._" in found.name:
            continue
        tree = ast.parse(inspect.getsource(importlib.import_module(found.name)))
        for name in _defined(tree.body):
            value = pkgutil.resolve_name(path := f"{found.name}:{name}")
            is_ours = callable(value) and getattr(value, "__module__", "") == found.name
            try:
                yield f"{path}({parameters(value)})" if is_ours else path
            except ValueError:  # An exception takes any arguments.
                yield path


def _defined(statements, owner=""):
    for node in statements:
        found = []
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            found = [node.name]
        elif isinstance(node, ast.Assign):
            found = [x.id for t in node.targets for x in ast.walk(t) if isinstance(x, ast.Name)]
        elif isinstance(node, ast.AnnAssign) and not owner:
            found = [node.target.id]
        for name in found:
            if not name.startswith("_") or name == "__call__":
                yield owner + name
                if isinstance(node, ast.ClassDef):
                    yield from _defined(node.body, f"{name}.")


if __name__ == "__main__":
    print(*flags(), *names(), sep="\n")
