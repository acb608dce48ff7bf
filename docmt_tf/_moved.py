"""Released names that now live elsewhere, and still import from their old places."""

import importlib.abc
import pkgutil
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Old to new, within the package. A module stands for all its names; `module:name` for one.
MOVED = {
    "config:RequestOptions": "request_options:RequestOptions",
    "data.sentencepiece_op": "data.vocabulary",
    "decoding.batching": "data.batching",
    "decoding.forcing": "models.forcing",
    "decoding.pieces": "decoding.stream",
    "documents.layouts.lines": "documents.layouts.layout",
    "documents.layouts.sentences": "documents.sentences",
    "documents.layouts.words": "documents.words",
    "documents.layouts.turns:group_runs": "documents.layouts.runs:group_runs",
    "documents.passage": "documents.document",
    "evaluation.chart": "evaluation.report",
    "evaluation.ter": "evaluation.metrics",
    "layers.document_memory": "models.context.memories",
    "layers.sentence_summarizer": "models.context.memories",
    "models.context_readers": "models.context.readers",
    "models.weight_file": "models.weights",
    "serving.warmup": "serving.signatures",
    "training.loss": "models.loss",
    "training.mirror": "training.inference_copy",
    "training.mirror:Mirror": "training.inference_copy:InferenceCopy",
    "training.record": "training.job",
    "training.schedules": "training.optimizer",
}


def forwarded(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module that names have left."""
    old = module.removeprefix("docmt_tf.")

    def find(name: str) -> Any:
        new = MOVED.get(f"{old}:{name}") or (old in MOVED and f"{MOVED[old]}:{name}")
        if not new or name == "__path__":
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return pkgutil.resolve_name(f"docmt_tf.{new}")

    return find


class _FormerModules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        package, _, rest = name.partition(".")
        is_former = package == "docmt_tf" and rest in MOVED
        return ModuleSpec(name, self) if is_former else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = forwarded(module.__name__)


def keep_former_modules() -> None:
    sys.meta_path.append(_FormerModules())
