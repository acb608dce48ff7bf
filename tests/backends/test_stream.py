"""Streams and the arguments of `translate`, with a backend that shows what each line was given."""

import copy
import dataclasses
import itertools
import random

import pytest

from docmt_tf import Translated, Translator, UserError
from docmt_tf.backends.backend import Backend, Reply, for_each
from docmt_tf.backends.sections import shares
from docmt_tf.config import ModelConfig
from docmt_tf.documents import Mark


class Neighbours(Backend):
    """Translates a line as its window and its place in its block."""

    option_names = ()

    def __init__(self, sentences_per_call=8, **settings):
        self.config = ModelConfig().updated(settings)
        self.sentences_per_call = sentences_per_call
        self.calls = []

    def __call__(self, documents, options=""):
        self.calls.append(documents)
        return [
            Reply(self.translated(text), 0, 0, problems="\n" * text.count("\n"))
            for text in documents
        ]

    def translated(self, text):
        lines, context = text.split("\n"), self.config.context
        block = self.config.search.block_size if context.target_prev else 1

        def window(at):
            shown = lines[max(at - context.sentences_before, 0) : at + context.source_next + 1]
            return f"{at % block}:" + "+".join(line for line in shown if line != ".")

        return "\n".join(map(window, range(len(lines))))


@pytest.mark.parametrize("seed", range(40))
def test_any_cuts_and_pauses_give_the_text_of_whole_documents(seed, monkeypatch):
    generator = random.Random(seed)
    window = {
        name: generator.randint(0, 3) for name in ("source_prev", "source_next", "target_prev")
    }
    backend = Neighbours(generator.randint(1, 20), block_size=generator.randint(1, 6), **window)
    backend.workers = generator.randint(1, 4)
    monkeypatch.setattr("docmt_tf.backends.sections._LEAST_SHARE", generator.randint(1, 3))
    numbers = map(str, itertools.count())
    documents = [
        [
            next(numbers) * generator.choice([0, 1, 1, 1, 300])
            for _ in range(generator.randint(0, 40))
        ]
        for _ in range(5)
    ]
    expected = []
    for document in documents:
        whole = iter(backend.translated("\n".join(filter(None, document))).split("\n"))
        expected.append([line and next(whole) for line in document])
    translator = Translator(backend)
    assert translator.translate(documents) == expected
    assert list(translator.translate_stream(documents, generator.randint(0, 50))) == expected

    items = [item for document in documents for item in (*document, Mark.END)]
    for _ in range(20):
        items.insert(generator.randint(0, len(items)), Mark.PAUSE)
    results = [getattr(result, "text", result) for result in translator.translate_items(items)]
    assert results == [item for document in expected for item in (*document, Mark.END)]


@pytest.mark.parametrize(("read_ahead", "taken"), [(0, [1, 2, 3, 4]), (2, [2, 2, 4, 4])])
def test_a_stream_takes_no_document_before_it_must(read_ahead, taken):
    given = []
    documents = (given.append(d) or d for d in ([], ["a", "b"], ["c"], ["d"]))
    stream = Translator(Neighbours()).translate_stream(documents, read_ahead)
    assert [len(given) for _ in stream] == taken


def test_an_endless_document_is_answered_as_it_comes():
    numbers = itertools.count()
    results = Translator(Neighbours(source_next=1)).translate_items(map(str, numbers))
    assert list(itertools.islice(results, 100))[-1].text == "0:99+100"
    assert next(numbers) < 130


def test_a_late_sentence_past_the_limit_is_refused_before_any_work():
    backend = Neighbours()
    with pytest.raises(UserError, match="Sentence 2 of document 51"):
        Translator(backend).translate([*[["a"]] * 50, ["", "a" * 100_001]])
    assert not backend.calls


class Polled(Neighbours):
    """Notes each document's options; each line with "sir" is a vote for formal, others against."""

    option_names = ("name",)

    def __init__(self):
        super().__init__(source_language="en", target_language="de")
        self.config = dataclasses.replace(self.config, controls=("formal", "informal"))
        self.options = []

    def __call__(self, documents, options=""):
        if str(options).startswith("formality=poll"):
            return [
                Reply("", 2 * text.count("sir") - text.count("\n") - 1, 0) for text in documents
            ]
        self.options += for_each(documents, options)
        return super().__call__(documents)


def test_the_sections_of_a_long_document_get_what_only_the_whole_shows():
    backend = Polled()
    documents = [["pal"] * 8 + ["sir"] * 9, ["sir", "a lamp"], ["sir"] * 8 + ["pal"] * 9]
    Translator(backend).translate(documents, formality="auto", glossary={"lamp": "L", "bed": "B"})
    assert backend.options == [
        *["formality=formal"] * 3,
        "formality=auto\nterm=lamp\tL",
        *["formality=informal"] * 3,
    ]
    backend = Polled()
    Translator(backend).translate(
        [["Grace is here.", *["a"] * 16, "I know Grace."], ["I know Joy."]], formality="free"
    )
    assert backend.options == ["name=Grace", "", "name=Grace", ""]


@pytest.mark.parametrize(
    ("known", "options", "sent"),
    [
        (["free"], {}, "formality=auto"),
        (["free"], {"formality": "free"}, "formality=free"),
        ([], {}, "formality=auto"),
        ([], {"formality": "free"}, ""),
        ([], {"use_context": False}, "use_context=False"),
        ([], {"control": "formal"}, "control=formal"),
    ],
)
def test_the_form_is_settled_by_default_also_by_an_older_export(known, options, sent):
    backend = Polled()
    backend.option_names = known
    Translator(backend).translate([["a"]], **options)
    assert backend.options == [sent]


def test_the_parts_of_a_file_share_one_form():
    translator = Translator(Polled())
    assert translator.in_one_form([["sir"], ["pal"], ["pal"]]) == {"formality": "informal"}
    assert translator.in_one_form([["sir"], ["pal" * 40_000]] * 2 + [["pal"]]) == {
        "formality": "formal"
    }
    assert translator.in_one_form([["pal"]], formality="free") == {"formality": "free"}
    assert Translator(Neighbours()).in_one_form([["pal"]]) == {}


def test_remarks_are_counted_in_one_warning_each_and_are_no_problems(caplog):
    class Remarking(Neighbours):
        option_names = ("remarks",)

        def __call__(self, documents, options=""):
            assert options == "remarks=true"
            remarks = "in_target_language\nloop,several_sentences\nseveral_sentences"
            return [reply._replace(problems=remarks) for reply in super().__call__(documents)]

    document = ["Guten Tag.", "We came. We saw. We left.", "Yes. Go."]
    found = Translator(Remarking()).translate_checked([document] * 2)
    assert [x.problems for x in found[0]] == [(), ("loop",), ()]
    assert caplog.text.count("2 of 6 sentences are in the target language") == 1
    assert caplog.text.count("2 line(s) hold a whole paragraph") == 1


@pytest.mark.parametrize(
    ("lengths", "workers", "expected"),
    [
        ([200], 2, [100, 100]),
        ([30, 150, 20], 4, [50] * 4),
        ([20], 8, [20]),
        ([1] * 40, 2, [20, 20]),
    ],
)
def test_workers_get_equal_shares_however_the_documents_fall(lengths, workers, expected):
    backend = Neighbours(1000, source_prev=1, target_prev=1, source_next=1, block_size=10)
    backend.workers = workers
    Translator(backend).translate([["a"] * length for length in lengths])
    (call,) = backend.calls
    own = shares(call, workers)
    assert [sum(call[at].count("a") for at in share) for share in own] == pytest.approx(
        expected, abs=2
    )


def test_a_worker_with_longer_sentences_gets_fewer():
    documents = ["a" * 89] * 20 + ["a" * 29] * 60
    assert list(map(len, shares(documents, 2))) == [20, 60]


def test_the_shares_of_a_document_get_what_only_the_whole_shows():
    backend = Polled()
    backend.sentences_per_call, backend.workers = 100, 2
    Translator(backend).translate([["Hope"] * 14 + ["I know Hope, sir."] * 16], formality="auto")
    assert backend.options == ["formality=formal\nname=Hope"] * 2


def test_generators_are_translated():
    translator, documents = Translator(Neighbours()), [[" a", "b "], ["c"]]
    assert translator.translate(d for d in documents) == [["0: a", "0:b "], ["0:c"]]
    assert translator.translate([map(str.strip, documents[0])]) == [["0:a", "0:b"]]


@pytest.mark.parametrize("method", ["translate", "translate_checked", "translate_stream"])
@pytest.mark.parametrize(
    ("documents", "name"),
    [
        (None, "documents"),
        ("text", "documents"),
        (b"text", "documents"),
        ({"a": ["text"]}, "documents"),
        ([{"text": "x"}], r"documents\[0\]"),
        ([["a"], {"a", "b"}], r"documents\[1\]"),
        ([b"text"], r"documents\[0\]"),
        ([None], r"documents\[0\]"),
        ([["a", b"text"]], r"documents\[0\]\[1\]"),
        ([[float("nan")]], r"documents\[0\]\[0\]"),
    ],
)
def test_a_wrong_type_is_named(method, documents, name):
    with pytest.raises(UserError, match=f"^{name} is not"):
        list(getattr(Translator(Neighbours()), method)(documents))


@pytest.mark.parametrize(
    "option",
    [
        {"beam_size": 2.5},
        {"beam_size": "2"},
        {"beam_size": None},
        {"use_context": "false"},
        {"length_penalty": "1"},
        {"target_context": ["force"]},
        {"source_language": 1},
        {"cache_dir": 1},
    ],
    ids=str,
)
def test_an_option_of_a_wrong_type_is_named(option):
    with pytest.raises(UserError, match=f"^{next(iter(option))} must be"):
        Translator.load("en-de", **option)


def test_a_requests_option_of_a_wrong_type_is_named():
    with pytest.raises(UserError, match="use_context must be True or False"):
        Translator(Neighbours()).translate([["a"]], use_context="false")


def test_a_given_translation_comes_back_as_it_is_and_its_source_is_context():
    given = copy.deepcopy([Translated("a", " A\n"), Translated("", "B")])
    translator = Translator(Neighbours(source_prev=1))
    assert translator.translate([[*given, "c"]]) == [[" A\n", "B", "0:a+c"]]
    with pytest.raises(UserError, match=r"documents\[0\]\[0\].target is not a string"):
        translator.translate([[Translated("a", None)]])
