"""Traced graphs on disk: tracing is the largest part of a short command's time."""

import contextlib
import hashlib
import importlib.metadata
import json
import os
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

import tensorflow as tf
import tensorflow_text as tf_text
from google.protobuf.message import DecodeError

import docmt_tf
from docmt_tf import atomic
from docmt_tf.integrity import sealed, unsealed

_MOST_GRAPHS = 32  # Of about 5 MB each.
_LAYOUT = "docmt_layout"  # A node that names the graph's inputs and outputs.


def _code_version() -> bytes:
    sources = map(Path.read_bytes, sorted(Path(docmt_tf.__file__).parent.rglob("*.py")))
    libraries = "keras", "keras-nlp", "sentencepiece", "unicode-rbnf", "wordfreq"
    others = map(importlib.metadata.version, libraries)
    versions = repr([tf.__version__, tf_text.__version__, *others]).encode()
    return hashlib.sha256(b"".join(sources) + versions).digest()


CODE_VERSION = _code_version()  # Now, since the files may change under a long command.


def cached_graph(
    trace: Callable[[], tf.types.experimental.ConcreteFunction],
    resources: Sequence[tf.Tensor],
    key: bytes,
    cache_dir: Path,
) -> Callable[..., Sequence[tf.Tensor]]:
    """What `trace` returns: a function from vectors of strings to a flat sequence.

    `resources` are the handles that it may capture; `key` covers all else that it depends on.
    A stored graph holds no weights. A cache that cannot be used only costs time.
    """
    path = cache_dir / "graphs" / f"{hashlib.sha256(CODE_VERSION + key).hexdigest()[:32]}.pb"
    with contextlib.suppress(OSError, DecodeError, LookupError, ValueError):
        restored = _restore(unsealed(path), resources)
        with contextlib.suppress(OSError):
            os.utime(path)  # The graphs that were used last are kept.
        return restored
    function = trace()
    with contextlib.suppress(OSError, LookupError):
        atomic.write_bytes(path, sealed(_serialize(function, resources)))
        newest_first = sorted(path.parent.glob("*.pb"), key=os.path.getmtime, reverse=True)
        for old in newest_first[_MOST_GRAPHS:]:
            old.unlink()
    return function


def _serialize(function: tf.types.experimental.ConcreteFunction, resources: Sequence) -> bytes:
    numbers = {id(handle): number for number, handle in enumerate(resources)}
    layout = {
        "inputs": [tensor.name for tensor in function.inputs],
        "captures": [numbers[id(handle)] for handle in function.captured_inputs],
        "outputs": [tensor.name for tensor in function.outputs],
    }
    graph = function.graph.as_graph_def()
    _rename_functions(graph)
    graph.node.add(name=_LAYOUT, op="NoOp").attr["_json"].s = json.dumps(layout).encode()
    return graph.SerializeToString()


def _rename_functions(graph: tf.compat.v1.GraphDef) -> None:
    """TensorFlow numbers loop bodies from zero in each process, and refuses two of one name."""
    suffix, functions = f"_{uuid.uuid4().hex}", graph.library.function
    for function in functions:
        function.signature.name += suffix
    for node in [*graph.node, *(node for function in functions for node in function.node_def)]:
        for attribute in node.attr.values():
            if attribute.HasField("func"):
                attribute.func.name += suffix


def _restore(content: bytes, resources: Sequence[tf.Tensor]) -> Callable:
    graph = tf.compat.v1.GraphDef.FromString(content)
    layout = json.loads(graph.node[-1].attr["_json"].s)
    captured = [resources[number] for number in layout["captures"]]

    def run(*arguments: tf.Tensor) -> list[tf.Tensor]:
        inputs = dict(zip(layout["inputs"], [*arguments, *map(tf.identity, captured)], strict=True))
        return tf.import_graph_def(graph, inputs, layout["outputs"])

    count = len(layout["inputs"]) - len(captured)
    return tf.compat.v1.wrap_function(run, [tf.TensorSpec([None], tf.string)] * count)
