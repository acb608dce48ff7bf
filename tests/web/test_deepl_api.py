"""DeepL's API, through DeepL's own client."""

import io
import time
import types

import deepl
import pytest

from tests.files.formats.helpers import docx, paragraph, run, unzipped
from tests.web.stand_in import KEY, OTHER_KEY, Shouter, running

EN_DE = {"source_lang": "EN", "target_lang": "DE"}


@pytest.fixture
def client(server, monkeypatch):
    impatient = types.SimpleNamespace(time=time.time, sleep=lambda _: time.sleep(0.01))
    monkeypatch.setattr(deepl.translator, "time", impatient)
    return deepl.DeepLClient(KEY, server_url=server.url)


def test_each_text_is_a_document_of_one_batch(client, server):
    results = client.translate_text(
        ["A lamp. It is old.", "", " Hi.\r\n\r\nBye "], target_lang="DE"
    )
    assert [x.text for x in results] == ["A LAMP. IT IS OLD.", "", " HI.\r\n\r\nBYE "]
    assert (results[0].detected_source_lang, results[0].billed_characters) == ("EN", 18)
    (batch,) = server.backend.batches
    assert [text for text, _ in batch] == ["A lamp.\nIt is old.", "Hi.\nBye"]


def test_context_goes_before_each_text_and_does_not_come_back(client, server):
    context = "One day came. Two days came. Three days came. I bought a lamp."
    results = client.translate_text(["It is old.", "It is red."], context=context, **EN_DE)
    assert [x.text for x in results] == ["IT IS OLD.", "IT IS RED."]
    before = "Two days came.\nThree days came.\nI bought a lamp.\n"
    assert [x for x, _ in server.backend.rows] == [f"{before}It is old.", f"{before}It is red."]


@pytest.mark.parametrize(
    ("split", "sent"),
    [
        ("1", "It is here.\nI bought an old lamp and a\nchair at the market."),
        ("nonewlines", "It is here.\nI bought an old lamp and a chair at the market."),
        ("0", "It is here. I bought an old lamp and a chair at the market."),
    ],
)
def test_splitting(split, sent, client, server):
    text = "It is here. I bought an old lamp and a\nchair at the market."
    result = client.translate_text(text, split_sentences=split, **EN_DE)
    assert result.text.split() == text.upper().split() and not result.text.endswith("\n")
    assert server.backend.rows[0][0] == sent


@pytest.mark.parametrize(
    ("formality", "sent"), [("more", "formal"), ("prefer_less", "informal"), ("default", "auto")]
)
def test_formality(formality, sent, client, server):
    client.translate_text("How are you?", formality=formality, **EN_DE)
    assert f"formality={sent}" in server.backend.rows[0][1].split()


def test_a_model_without_forms_takes_only_a_preference(client):
    assert client.translate_text("Hi.", target_lang="FR", formality="prefer_more").text == "HI."
    with pytest.raises(deepl.DeepLException, match="no forms of address"):
        client.translate_text("Hi.", target_lang="FR", formality="more")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (
            "<p>a <b>red</b> lamp</p><script>x</script>",
            {"tag_handling": "html"},
            "<p>A <b>RED</b> LAMP</p><script>x</script>",
        ),
        (
            "<p title='old'>a lamp</p>",
            {"tag_handling": "html", "context": "Look."},
            '<p title="OLD">A LAMP</p>',
        ),
        (
            "a <g id='1'>red</g> &amp; <!--c-->old one",
            {},
            "A <g id='1'>RED</g> &amp; <!--c-->OLD ONE",
        ),
        ('see <x id="0">name</x> now', {"ignore_tags": "x,y"}, 'SEE <x id="0">name</x> NOW'),
        (
            "<?xml version='1.0'?><r><x>no</x><p>yes</p></r>",
            {"ignore_tags": "x"},
            "<?xml version='1.0'?><r><x>no</x><p>YES</p></r>",
        ),
        ("<r/>", {}, "<r/>"),
    ],
)
def test_tags_stay(text, options, expected, client):
    options = {"tag_handling": "xml", **options}
    assert client.translate_text(text, **options, **EN_DE).text == expected


@pytest.mark.parametrize(
    ("options", "sent"),
    [
        ({}, "a red\nlamp"),
        ({"non_splitting_tags": "p"}, "a red lamp"),
        ({"outline_detection": False}, "a red lamp"),
        ({"outline_detection": False, "splitting_tags": "p"}, "a red\nlamp"),
    ],
)
def test_which_tags_split(options, sent, client, server):
    client.translate_text("<r><p>a red</p> <p>lamp</p></r>", tag_handling="xml", **options, **EN_DE)
    assert server.backend.rows[0][0] == sent


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"custom_instructions": ["Rhyme."]}, "'custom_instructions' is not supported"),
        ({"style_rule": "any"}, "'style_id' is not supported"),
        ({"preserve_formatting": True}, "preserve_formatting is not supported"),
        ({"model_type": "quality_optimized"}, "'model_type' is not valid"),
        ({"ignore_tags": "x"}, "need tag_handling=xml"),
        ({"tag_handling": "html", "split_sentences": "0"}, "can only be nonewlines"),
        ({"tag_handling": "xml"}, "not well-formed"),
        ({"target_lang": "JA"}, "This server has en-de, en-fr"),
        ({"target_lang": "DE-CH"}, "not supported"),
        ({"source_lang": "FR"}, "not supported"),
    ],
)
def test_what_cannot_be_honoured_is_refused(options, message, client, server):
    with pytest.raises(deepl.DeepLException, match=message) as raised:
        client.translate_text("a <b> lamp", **EN_DE | options)
    assert raised.value.http_status_code == 400 and not server.backend.batches


def test_a_form_with_repeated_texts_and_an_older_clients_key(server):
    data = {"text": ["a", "b"], "target_lang": "de-DE", "auth_key": KEY, "source_lang": ""}
    reply = server.post("/v2/translate", data=data).json()
    assert reply["translations"] == [{"text": x, "detected_source_language": "EN"} for x in "AB"]


def test_a_source_language_is_never_guessed():
    with running(Shouter("de", "en", ()), Shouter("fr", "en", ())) as server:
        client = deepl.DeepLClient(KEY, server_url=server.url)
        assert client.translate_text("a", source_lang="FR", target_lang="EN-GB").text == "A"
        with pytest.raises(deepl.DeepLException, match="Name the source language"):
            client.translate_text("a", target_lang="EN-GB")


def test_a_docx(client):
    source, output = docx(paragraph(run("a "), run("red", "<w:b/>"), run(" lamp."))), io.BytesIO()
    status = client.translate_document(source, output, filename="a.docx", **EN_DE)
    assert status.done and status.billed_characters == len("a red lamp.")
    assert run("RED", "<w:b/>") in unzipped(output.getvalue())["word/document.xml"]


def test_a_damaged_document_says_so(client):
    with pytest.raises(deepl.DocumentTranslationException, match="is no DOCX file"):
        client.translate_document(b"text", io.BytesIO(), filename="a.docx", **EN_DE)
    with pytest.raises(deepl.DeepLException, match="formats are not converted"):
        client.translate_document_upload(b"a", filename="a.txt", output_format="pdf", **EN_DE)


def test_a_result_needs_its_key_and_its_client_and_comes_once(server):
    handle = server.upload("a.txt", "Please wait.").json()
    assert server.backend.is_waiting.wait(30)
    assert server.ask(handle).json()["status"] == "translating"
    assert server.ask(handle, "/result").status_code == 503
    server.backend.gate.set()
    assert server.finished(handle)["status"] == "done"
    stranger = {"Authorization": f"DeepL-Auth-Key {OTHER_KEY}"}
    assert server.ask(handle, "/result", headers=stranger).status_code == 404
    assert server.ask(handle | {"document_key": "0" * 64}, "/result").status_code == 404
    assert server.ask(handle, "/result").text == "PLEASE WAIT.\n"
    assert server.ask(handle, "/result").status_code == 404


def test_a_glossary_is_only_its_clients(client, server):
    made = client.create_glossary("Shop", "EN", "DE", {"lamp": "Strahler", '5" nail': "Nagel"})
    assert (made.entry_count, made.source_lang, made.ready) == (2, "EN", True)
    assert [x.name for x in client.list_glossaries()] == [
        client.get_glossary(made.glossary_id).name
    ]
    assert client.get_glossary_entries(made) == {"lamp": "Strahler", '5" nail': "Nagel"}
    client.translate_text("A lamp.", glossary=made, **EN_DE)
    client.translate_document(b"A lamp.", io.BytesIO(), filename="a.txt", glossary=made, **EN_DE)
    stranger = deepl.DeepLClient(OTHER_KEY, server_url=server.url)
    stranger.translate_text("A lamp.", **EN_DE)
    assert ["term=lamp\tStrahler" in x for _, x in server.backend.rows] == [True, True, False]
    assert not stranger.list_glossaries()
    with pytest.raises(deepl.DeepLException, match="no such glossary"):
        stranger.translate_text("A lamp.", glossary=made.glossary_id, **EN_DE)
    with pytest.raises(deepl.GlossaryNotFoundException):
        stranger.delete_glossary(made)
    with pytest.raises(deepl.DeepLException, match="for other languages"):
        client.translate_text("A", source_lang="EN", target_lang="FR", glossary=made.glossary_id)
    client.delete_glossary(made)
    assert not client.list_glossaries()


def test_several_glossaries_from_csv(server):
    client = deepl.DeepLClient("csv", server_url=server.url)
    tables = 'lamp,"Strahler, hell",en,de\nlamp,lampe,en,fr', "door,Tor"
    made = [client.create_glossary_from_csv("A", "EN", "DE", table) for table in tables]
    client.translate_text("A lamp at the door.", glossary_ids=made, **EN_DE)
    assert server.backend.rows[0][1].endswith("term=lamp\tStrahler, hell\nterm=door\tTor")


@pytest.mark.parametrize(
    ("entries", "message"),
    [("a", "Entry 1"), ("a,b\na,c", "several entries"), ("\n", "no entries")],
)
def test_bad_entries(entries, message, client):
    with pytest.raises(deepl.DeepLException, match=message):
        client.create_glossary_from_csv("A", "EN", "DE", entries)


def test_languages_and_usage(server):
    client = deepl.DeepLClient("new", server_url=server.url)
    assert [(x.code, x.name) for x in client.get_source_languages()] == [("EN", "English")]
    targets = [(x.code, x.supports_formality) for x in client.get_target_languages()]
    assert targets == [("DE", True), ("FR", False)]
    assert [x.target_lang for x in client.get_glossary_languages()] == ["de", "fr"]
    client.translate_text("Hello.", **EN_DE)
    usage = client.get_usage()
    assert usage.character.count == 6 and not usage.any_limit_reached
