"""What must hold for the export of every kind of system, run as the server runs it."""

import itertools
import json
import math
import random
import re

import pytest
import tensorflow as tf
import tensorflow_text as tf_text
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow_serving.apis import prediction_log_pb2

from docmt_tf import Translator
from docmt_tf.backends.live import LiveBackend
from docmt_tf.backends.server import ServerBackend
from docmt_tf.config import ModelConfig
from docmt_tf.limits import Status
from docmt_tf.models.weights import named_variables
from tests.serving.rest_double import serving
from tests.serving.server_ops import unservable
from tests.serving.systems import BUNDLED, assert_same, replies
from tests.support import WORDS, random_documents, random_sentence

ORDINARY = "the lamp is old.\nwe buy it."

# The content, the status that it gets, and the text that it must be translated like.
ODD_CONTENT = [
    (b"", Status.OK, ""),
    (b"\n \n", Status.OK, "\n\n"),
    (b"it is\xff\xc3 red.", Status.REPAIRED, "it is red."),
    (b"it\xe2\x82\n", Status.REPAIRED, "it\n"),
    (b"\xed\xa0\x80\xf8", Status.REPAIRED, ""),
    (b"it\x00is red.\x00", Status.OK, "it is red."),
    (b"\xef\xbb\xbfit is.\r\nwe see.\r", Status.OK, "it is.\nwe see."),
    (b"old " * 2_500_000, Status.TOO_LARGE, ""),
    (b"\xff" * 3_000_000 + b"\n", Status.TOO_LARGE, "\n"),
    (b"x" * 100_001, Status.TOO_LARGE, ""),
    (b"it is.\n" * 99_999 + b"it is.", Status.TOO_LARGE, "\n" * 99_999),
]


def graph_of(system):
    saved = saved_model_pb2.SavedModel.FromString((system.path / "saved_model.pb").read_bytes())
    (graph,) = saved.meta_graphs
    return graph


def all_nodes(graph):
    functions = graph.graph_def.library.function
    return [*graph.graph_def.node, *(node for body in functions for node in body.node_def)]


def documents_for(system, count, seed=0):
    """Long enough to span blocks, where the model is cheap."""
    return random_documents(count, seed, longest=2 if system.name == BUNDLED else 6)


def offers_next_sentence(system):
    return not system.model.config.context.has_memory


def test_uses_only_ops_that_the_server_can_run(system):
    assert unservable(graph_of(system).graph_def) == set()


@pytest.mark.parametrize(
    ("function", "fault"),
    [
        (tf_text.case_fold_utf8, "CaseFoldUTF8"),
        (tf_text.normalize_utf8, "NormalizeUTF8 NFKC"),
        (lambda x: tf.strings.unicode_transcode(x, "cp1252", "UTF-8"), "UnicodeTranscode cp1252"),
        (tf.function(lambda x: tf.size(x), jit_compile=True), "XLA"),
    ],
)
def test_the_op_check_sees_what_the_server_lacks(function, fault):
    traced = tf.function(lambda x: function(x)).get_concrete_function(tf.constant(["a"]))
    assert unservable(traced.graph.as_graph_def()) == {fault}


def test_leaves_placement_to_the_server(system):
    graph = graph_of(system).graph_def
    # Saving and restoring, with the checkpoint's one constant, are always on the CPU.
    functions = [body for body in graph.library.function if "__traced_" not in body.signature.name]
    nodes = [node for node in graph.node if node.op != "Const"]
    nodes += [node for body in functions for node in body.node_def]
    assert {node.device for node in nodes} == {""}


def test_signatures_are_the_contract_and_can_be_batched(system):
    results = {"translations": tf.string, "scores": tf.float32, "status": tf.int32}
    results |= dict.fromkeys(["problems", "confidence", "weak_words"], tf.string)
    expected = {
        "serving_default": (["documents"], results),
        "with_options": (["documents", "options"], results),
        "describe": (["rows"], {"description": tf.string}),
        "word_links": (["sources", "targets"], {"links": tf.string}),
    }
    if offers_next_sentence(system):
        inputs = ["source", "source_after", "source_before", "target_before"]
        expected["next_sentence"] = (inputs, results)
        expected["next_sentence_with_options"] = (["options", *inputs], results)
    found = {n: s for n, s in graph_of(system).signature_def.items() if not n.startswith("__")}
    assert expected == {
        name: (sorted(signature.inputs), {n: out.dtype for n, out in signature.outputs.items()})
        for name, signature in found.items()
    }
    for signature in found.values():
        for tensor in [*signature.inputs.values(), *signature.outputs.values()]:
            assert [dimension.size for dimension in tensor.tensor_shape.dim] == [-1]


def test_stores_each_weight_once(system):
    stored = tf.train.list_variables(str(system.path / "variables/variables"))
    weights = [list(variable.shape) for variable in named_variables(system.model).values()]
    assert sorted(shape for _, shape in stored if shape) == sorted(filter(None, weights))
    constants = [n.attr["value"].tensor for n in all_nodes(graph_of(system)) if n.op == "Const"]
    shapes = [[d.size for d in c.tensor_shape.dim] for c in constants if c.tensor_content]
    assert list(system.model.source_embedding.table.shape) not in shapes


def test_holds_one_search_for_all_signatures(window_system):
    calls = [n.attr["f"].func.name for n in all_nodes(graph_of(window_system)) if "f" in n.attr]
    searches = [name for name in calls if "__translate_" in name]
    assert len(searches) == 4 and len(set(searches)) == 1


def test_describes_itself(system):
    text = (system.path / "assets.extra/docmt.json").read_bytes()
    assert system.session.run("describe", rows=["", "any"]) == {"description": [text, text]}
    description = json.loads(text)
    assert ModelConfig.from_dict(description["model"]) == system.model.config
    assert description["versions"]["tensorflow"] == tf.__version__


def test_warm_up_requests_run_and_cover_every_signature(system):
    records = tf.data.TFRecordDataset(str(system.path / "assets.extra/tf_serving_warmup_requests"))
    warmed = set()
    for record in records.as_numpy_iterator():
        request = prediction_log_pb2.PredictionLog.FromString(record).predict_log.request
        inputs = {name: list(tensor.string_val) for name, tensor in request.inputs.items()}
        outputs = system.session.run(request.model_spec.signature_name, **inputs)
        assert all(outputs.get("translations", ())) and not any(outputs.get("status", ()))
        warmed.add(request.model_spec.signature_name)
    assert warmed == {name for name in system.session.signatures if not name.startswith("__")}


def test_links_words_as_the_live_model_does(system):
    sources, targets = [ORDINARY, "", "x" * 100_001], ["we see a red table.", "a", "a"]
    live = LiveBackend(system.model, system.model.config.search).word_links(sources, targets)
    served = system.session.run("word_links", sources=[*sources, b"\xff"], targets=[*targets, "a"])
    for links, expected in zip(served["links"], [*live, ""], strict=True):
        numbers = ([*map(int, re.findall(r"\d+", x))] for x in (links.decode(), expected))
        assert next(numbers) == pytest.approx(next(numbers), abs=1)


def test_gives_the_text_that_translate_gives(system):
    documents = [*documents_for(system, 6), ["", "", "see <b>it</b> at www.a.de.", "", "42", ""]]
    live = Translator(LiveBackend(system.model, system.model.config.search))
    served = system.translate(["\n".join(document) for document in documents])
    for reply, checked in zip(served, live.translate_checked(documents), strict=True):
        assert reply.translation.split("\n") == [text for text, _ in checked]
        assert reply.problems.split("\n") == [",".join(problems) for _, problems in checked]


def test_a_document_is_the_same_merged_split_and_shuffled_as_alone(system):
    documents = ["\n".join(document) for document in documents_for(system, 50)]
    alone = [system.translate([document])[0] for document in documents]
    distinct = {(reply.translation, round(reply.score, 1)) for reply in alone}
    assert len(distinct) > 20, "too monotonous to show a leak"
    assert_same(system.translate(documents), alone)
    parts = [documents[:3], documents[3:20], documents[20:]]
    assert_same([reply for part in parts for reply in system.translate(part)], alone)
    order = random.Random(0).sample(range(50), 50)
    assert_same(system.translate([documents[i] for i in order]), [alone[i] for i in order])


def test_odd_documents_neither_fail_the_batch_nor_change_other_rows(system):
    contents, statuses, equivalents = zip(*ODD_CONTENT, strict=True)
    first, *odd, last = system.translate([ORDINARY.encode(), *contents, ORDINARY.encode()])
    assert_same([first, last], system.translate([ORDINARY]) * 2)
    expected = zip(system.translate(equivalents), statuses, strict=True)
    assert_same(odd, [reply._replace(status=status) for reply, status in expected])
    assert [r.translation.count("\n") for r in odd] == [text.count(b"\n") for text in contents]
    assert all(math.isfinite(reply.score) for reply in odd)


def test_a_line_of_thousands_of_words_is_translated_in_pieces(system):
    # A real model would take minutes, and the cutting is the same for all.
    words = 5000 if system.name == "force" else 600
    line = " ".join(random.Random(0).choices(WORDS, k=words))
    long, ordinary = system.translate([line, ORDINARY])
    assert long.status == Status.SPLIT and math.isfinite(long.score)
    assert long.translation not in ("", line) and "\n" not in long.translation
    assert_same([ordinary], system.translate([ORDINARY]))


def test_a_line_of_several_sentences_is_reported(window_system):
    documents = ["we buy a lamp. It is old.\nwe see.", ORDINARY]
    assert [x.status for x in window_system.translate(documents)] == [Status.SEVERAL_SENTENCES, 0]
    (told,) = replies(
        window_system.session.run("with_options", documents=documents[:1], options=["remarks=true"])
    )
    assert ["several_sentences" in x for x in told.problems.split("\n")] == [True, False]


def test_no_rows_give_no_rows(system):
    assert system.translate([]) == []
    if offers_next_sentence(system):
        assert system.next_sentence([]) == []


def test_a_requests_options_change_no_other_row(system):
    document = "\n".join(sentences := ["we buy a red lamp.", "it is old.", "see the table."])
    options = ["", "use_context=false", " Use_Context=True\n", "colour=red", b"\xff"]
    usual, alone, spelled_out, *unknown = replies(
        system.session.run("with_options", documents=[document] * 5, options=options)
    )
    assert_same([usual, spelled_out], system.translate([document]) * 2)
    free = ["formality=free"] * 3  # As without context.
    singly = replies(system.session.run("with_options", documents=sentences, options=free))
    assert alone.translation.split("\n") == [reply.translation for reply in singly]
    assert alone.score == pytest.approx(sum(reply.score for reply in singly), 1e-3)
    assert {(r.translation, r.status) for r in unknown} == {("\n\n", Status.UNKNOWN_OPTIONS)}


def test_options_reach_the_graph_from_python_and_through_a_server(window_system):
    documents, model = random_documents(3, seed=2), window_system.model
    live = Translator(LiveBackend(model, model.config.search), model)
    expected = live.without_context().translate(documents)
    assert live.translate(documents) != expected == live.translate(documents, use_context=False)
    with serving(window_system.session) as server:
        assert Translator.connect(server.url).translate(documents, use_context=False) == expected


def test_next_sentence_agrees_with_the_whole_document(system):
    config = system.model.config
    if not offers_next_sentence(system) or config.search.target_context == "generate":
        pytest.skip("next_sentence is absent, or forces the context that documents generate")
    # Within one block, a sentence's target context is the translation that is returned.
    # A chain is the same in both only where every turn's window spans the document.
    size = 2 if config.context.carries else config.search.block_size
    sources = [document[:size] for document in documents_for(system, 8, 1)]
    # Unrepaired, a translation may slip out of the polled form, and the next turn would follow it.
    options = "formality=formal" if config.settles_formality else ""
    whole = system.translate(["\n".join(source) for source in sources], options)
    for source, reply in zip(sources, whole, strict=True):
        target = reply.translation.split("\n")
        found = system.next_sentence(
            [
                ("\n".join(source[:n]), "\n".join(target[:n]), line, "\n".join(source[n + 1 :]))
                for n, line in enumerate(source)
            ],
            options,
        )
        assert [sentence.translation for sentence in found] == target
        assert sum(sentence.score for sentence in found) == pytest.approx(reply.score, 1e-3)


def test_odd_input_to_next_sentence_changes_no_other_row(system):
    if not offers_next_sentence(system):
        pytest.skip("a memory model has no next_sentence")
    ordinary = (b"we buy a lamp.", b"a red table.", b"it is old.", b"see it.")
    rows, statuses = [], []
    for column, (content, status, _) in itertools.product(range(4), ODD_CONTENT):
        rows.append((*ordinary[:column], content, *ordinary[column + 1 :]))
        statuses.append(status)
    first, *odd, last = system.next_sentence([ordinary, *rows, ordinary])
    assert_same([first, last], system.next_sentence([ordinary]) * 2)
    assert [reply.status for reply in odd] == statuses
    assert all(math.isfinite(reply.score) and "\n" not in reply.translation for reply in odd)


def test_a_server_gets_pieces_that_give_the_text_of_the_whole(system):
    generator = random.Random(2)
    document = [random_sentence(generator) for _ in range(21)]
    document[2:2] = ["", "12"]
    (whole,) = system.translate(["\n".join(document)])
    with serving(system.session) as server:
        backend = ServerBackend(server.url)
        backend.sentences_per_call = 7
        assert Translator(backend).translate([document]) == [whole.translation.split("\n")]
    assert (len(server.translated) == 1) == system.model.config.context.has_memory
