"""Traced graphs on disk: tracing is the largest part of a short command's time."""

import collections
import contextlib
import hashlib
import importlib.metadata
import itertools
import json
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping, MutableSequence, Sequence
from pathlib import Path

import tensorflow as tf
import tensorflow_text as tf_text
from google.protobuf.message import DecodeError
from tensorflow.core.framework.graph_pb2 import GraphDef
from tensorflow.core.framework.node_def_pb2 import NodeDef
from tensorflow.python.framework import op_def_registry

import docmt_tf
from docmt_tf.storage.disk_cache import Cache, entry_name

_MOST_GRAPHS = 32  # Of about 4 MB each.
_LAYOUT = "docmt_layout"  # A node that names the graph's inputs and outputs.


def _code_version() -> bytes:
    package = Path(docmt_tf.__file__).parent
    sources = map(Path.read_bytes, sorted([*package.rglob("*.py"), *package.rglob("*.txt")]))
    libraries = "keras", "keras-nlp", "sentencepiece", "unicode-rbnf", "wordfreq"
    others = map(importlib.metadata.version, libraries)
    versions = repr([tf.__version__, tf_text.__version__, *others]).encode()
    return hashlib.sha256(b"".join(sources) + versions).digest()


CODE_VERSION = _code_version()  # Now, since the files may change under a long command.


def cached_graph(
    trace: Callable[[], tf.types.experimental.ConcreteFunction],
    resources: Sequence[tf.Tensor],
    key: bytes,
    cache_dir: Path | None,
    callbacks: Sequence[bytes] = (),
) -> Callable[..., Sequence[tf.Tensor]]:
    """What `trace` returns: a function from vectors of strings to a flat sequence.

    `resources` are the handles that it may capture, and `callbacks` the tokens of the Python
    functions that it may call; `key` covers all else that it depends on.
    A stored graph holds no weights. Without a `cache_dir`, it is only shrunk.
    """
    cache, name = cache_dir and Cache(cache_dir / "graphs"), entry_name(CODE_VERSION + key)
    if cache and (content := cache.read(name)):
        with contextlib.suppress(DecodeError, LookupError, ValueError):
            return _restore(content, resources, callbacks)
    function = trace()
    try:
        content = _serialize(function, resources, callbacks)
    except LookupError:  # It captures something else.
        return function
    if cache:
        cache.write(name, content)
        cache.evict(most_entries=_MOST_GRAPHS)
    return _restore(content, resources, callbacks)


def _serialize(
    function: tf.types.experimental.ConcreteFunction,
    resources: Sequence,
    callbacks: Sequence[bytes],
) -> bytes:
    numbers = {id(handle): number for number, handle in enumerate(resources)}
    layout = {
        "inputs": [tensor.name for tensor in function.inputs],
        "captures": [numbers[id(handle)] for handle in function.captured_inputs],
        "outputs": [tensor.name for tensor in function.outputs],
        "callbacks": [token.decode() for token in callbacks],
    }
    graph = function.graph.as_graph_def()
    shrink(graph, layout["inputs"] + layout["outputs"])
    graph.node.add(name=_LAYOUT, op="NoOp").attr["_json"].s = json.dumps(layout).encode()
    return graph.SerializeToString()


def _restore(
    content: bytes, resources: Sequence[tf.Tensor], callbacks: Sequence[bytes]
) -> Callable:
    graph = tf.compat.v1.GraphDef.FromString(content)
    layout = json.loads(graph.node[-1].attr["_json"].s)
    tokens = zip(map(str.encode, layout["callbacks"]), callbacks, strict=True)
    rename_callbacks(graph, dict(tokens))
    rename_functions(graph)
    captured = [resources[number] for number in layout["captures"]]

    def run(*arguments: tf.Tensor) -> list[tf.Tensor]:
        inputs = dict(zip(layout["inputs"], [*arguments, *map(tf.identity, captured)], strict=True))
        return tf.import_graph_def(graph, inputs, layout["outputs"])

    count = len(layout["inputs"]) - len(captured)
    return tf.compat.v1.wrap_function(run, [tf.TensorSpec([None], tf.string)] * count)


def rename_functions(graph: GraphDef) -> None:
    """TensorFlow numbers loop bodies from zero in each process, and refuses two of one name."""
    suffix = f"_{uuid.uuid4().hex}"
    for function in graph.library.function:
        function.signature.name += suffix
    for reference in _function_references(graph):
        reference.name += suffix


def rename_callbacks(graph: GraphDef, tokens: Mapping[bytes, bytes]) -> None:
    for node in _nodes(graph):
        if "token" in node.attr:
            node.attr["token"].s = tokens[node.attr["token"].s]


def shrink(graph: GraphDef, kept: Collection[str]) -> None:
    """Halves the nodes, and so the seconds that TensorFlow takes before it first runs them.

    The `kept` tensors keep their names.
    """
    calls = collections.Counter(reference.name for reference in _function_references(graph))
    _merge_twins(graph.node, set(map(_node_of, kept)))
    for function in graph.library.function:
        function.attr["_noinline"].b = calls[function.signature.name] > 1
        results = [_node_of(tensor) for tensor in function.ret.values()]
        _merge_twins(function.node_def, {*results, *function.control_ret.values()})


def _merge_twins(nodes: MutableSequence[NodeDef], kept: Collection[str]) -> None:
    """Of nodes with the same op, inputs and attributes, only the first stays."""
    firsts: dict[bytes, str] = {}
    merged: dict[str, str] = {}
    for node in nodes:  # As traced, each comes after its inputs.
        for at, tensor in enumerate(node.input):
            if (source := _node_of(tensor)) in merged:
                node.input[at] = tensor.replace(source, merged[source], 1)
        if node.name not in kept and not op_def_registry.get(node.op).is_stateful:
            twin = NodeDef(op=node.op, input=node.input, attr=node.attr, device=node.device)
            first = firsts.setdefault(twin.SerializeToString(deterministic=True), node.name)
            if first != node.name:
                merged[node.name] = first
    for at in reversed(range(len(nodes))):
        if nodes[at].name in merged:
            del nodes[at]


def _node_of(tensor: str) -> str:
    return tensor.removeprefix("^").partition(":")[0]


def _nodes(graph: GraphDef) -> Iterator[NodeDef]:
    return itertools.chain(graph.node, *(function.node_def for function in graph.library.function))


def _function_references(graph: GraphDef) -> Iterator[tf.compat.v1.NameAttrList]:
    attributes = (attribute for node in _nodes(graph) for attribute in node.attr.values())
    return (attribute.func for attribute in attributes if attribute.HasField("func"))
