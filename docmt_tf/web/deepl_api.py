"""Version 2 of DeepL's API."""

import csv
import dataclasses
import datetime
import io
import uuid
from http import HTTPStatus
from typing import Annotated, Any, Literal

import pydantic
from fastapi import APIRouter, HTTPException, Request, Response

from docmt_tf.config import FORMAL, INFORMAL
from docmt_tf.errors import UserError
from docmt_tf.glossaries.glossary import Glossary
from docmt_tf.languages.codes import base_language
from docmt_tf.options import Flags, require
from docmt_tf.web import layouts
from docmt_tf.web.pairs import Pair, language_name
from docmt_tf.web.protocol import (
    Given,
    LanguageCode,
    Parameters,
    client_of,
    download,
    read_parameters,
    read_upload,
    service_of,
)
from docmt_tf.web.service import Client, Job, Reader

router = APIRouter(prefix="/v2")

_NO_LIMIT = 10**12  # As DeepL says it.
_QUOTA_EXCEEDED = 456
_GLOSSARIES_OF_A_CLIENT, _GLOSSARIES = 100, 1000
_ID_LENGTH = 32  # A job's id is a document's id and its key.
_TSV = "text/tab-separated-values"
_SPLITTERS: dict[str, Reader] = {
    "0": layouts.as_one_sentence,
    "1": layouts.by_line,
    "nonewlines": layouts.as_prose,
}

_Names = Annotated[
    list[str],
    pydantic.AfterValidator(
        lambda lists: [x.strip() for own in lists for x in own.split(",") if x]
    ),
]


@dataclasses.dataclass(frozen=True)
class StoredGlossary:
    client: Client
    pair: Pair
    glossary: Glossary
    facts: dict[str, Any]


class _Steering(Parameters):
    target_lang: LanguageCode
    source_lang: LanguageCode | None = None
    formality: Literal["default", "more", "less", "prefer_more", "prefer_less"] = "default"
    glossary_id: str | None = None
    glossary_ids: _Names = pydantic.Field([])
    enable_beta_languages: bool = False  # It has no effect at DeepL either.

    def resolved(self, http: Request, client: Client) -> tuple[Pair, Flags]:
        pair = service_of(http).pairs.find(self.source_lang, self.target_lang)
        wish = self.formality.removeprefix("prefer_") if pair.has_forms else self.formality
        formality = {"more": FORMAL, "less": INFORMAL}.get(wish)
        require(not (self.glossary_id and self.glossary_ids), "Give glossary_id or glossary_ids.")
        if not (ids := [self.glossary_id] if self.glossary_id else self.glossary_ids):
            return pair, pair.request(formality)
        require(len(ids) <= 5, "A request may have five glossaries.")
        require(self.source_lang, "A glossary needs source_lang.")
        first, *others = stored = [_glossary(http, client, id) for id in ids]
        require(all(x.pair is pair for x in stored), "The glossary is for other languages.")
        terms = (term for own in stored for term in own.glossary.terms)
        return pair, pair.request(formality, glossary=Glossary(terms) if others else first.glossary)


class _Texts(_Steering):
    text: list[str] = pydantic.Field(min_length=1)
    context: str = ""
    show_billed_characters: bool = False
    split_sentences: Literal["0", "1", "nonewlines"] | None = None
    preserve_formatting: bool = False
    model_type: Literal["latency_optimized", "prefer_quality_optimized"] | None = None
    tag_handling: Literal["html", "xml"] | None = None
    outline_detection: bool = True
    ignore_tags: _Names = pydantic.Field([])
    splitting_tags: _Names = pydantic.Field([])
    non_splitting_tags: _Names = pydantic.Field([])

    def reader(self) -> Reader:
        require(
            not self.preserve_formatting,
            "preserve_formatting is not supported: the model may change capitals and punctuation.",
        )
        tags = self.ignore_tags, self.splitting_tags, self.non_splitting_tags
        require(
            self.tag_handling == "xml" or (self.outline_detection and not any(tags)),
            "outline_detection and the lists of tags need tag_handling=xml.",
        )
        if not self.tag_handling:
            return _SPLITTERS[self.split_sentences or "1"]
        require(
            self.split_sentences in (None, "nonewlines"),
            "With tag_handling, split_sentences can only be nonewlines.",
        )
        if self.tag_handling == "html":
            return layouts.as_html
        return layouts.XmlRules(*tags, self.outline_detection).layout


class _Document(_Steering):
    file: pydantic.InstanceOf[layouts.Upload]
    output_format: str | None = None


class _DocumentKey(Parameters):
    document_key: str


class _NewGlossary(Parameters):
    name: str = pydantic.Field(min_length=1, max_length=1024)
    source_lang: LanguageCode
    target_lang: LanguageCode
    entries: str
    entries_format: Literal["tsv", "csv"] = "tsv"

    def glossary(self) -> Glossary:
        """Unlike a glossary's file, these have no header, and nothing is guessed."""
        lines, is_csv = io.StringIO(self.entries, newline=""), self.entries_format == "csv"
        reader = (
            csv.reader(lines) if is_csv else csv.reader(lines, "excel-tab", quoting=csv.QUOTE_NONE)
        )
        try:
            rows = [[cell.strip() for cell in row] for row in reader if "".join(row).strip()]
        except csv.Error as error:
            raise UserError(f"The entries cannot be read: {error}.") from None
        languages = [base_language(self.source_lang), base_language(self.target_lang)]
        terms = []
        for number, row in enumerate(rows, 1):
            require(
                len(row) in (2, 4 if is_csv else 2) and all(row),
                f"Entry {number} is not a source term and a target term.",
            )
            if [code.lower() for code in row[2:]] in ([], languages):
                terms.append((row[0], row[1]))
        require(terms, "The glossary has no entries.")
        require(len(dict(terms)) == len(terms), "A source term has several entries.")
        return Glossary(terms)


class _Languages(Parameters):
    type: Literal["source", "target"] = "source"


@router.api_route("/translate", methods=["GET", "POST"])
async def translate(http: Request) -> Any:
    client, given = await _authorized(http)
    asked = _Texts.of(given)
    pair, request = asked.resolved(http, client)
    texts = await service_of(http).translate(
        http, client, pair, asked.text, asked.reader(), request, asked.context
    )
    facts = {"detected_source_language": base_language(pair.source).upper()}
    facts |= {"model_type_used": "latency_optimized"} if asked.model_type else {}
    return {
        "translations": [
            {"text": text, **facts}
            | ({"billed_characters": len(source)} if asked.show_billed_characters else {})
            for source, text in zip(asked.text, texts, strict=True)
        ]
    }


@router.post("/document")
async def upload_document(http: Request) -> Any:
    client, given = await _authorized(http, is_upload=True)
    asked = _Document.of(given)
    require(
        (asked.output_format or asked.file.suffix).lower() == asked.file.suffix,
        "output_format must be the file's own: formats are not converted.",
    )
    pair, request = asked.resolved(http, client)
    job = service_of(http).start(client, pair, asked.file.name, asked.file.layout, request)
    return {"document_id": job.id[:_ID_LENGTH], "document_key": job.id[_ID_LENGTH:]}


@router.post("/document/{id}")
async def document_status(http: Request, id: str) -> Any:
    job = await _job(http, id)
    facts = {
        "document_id": id,
        "status": job.status,
        "seconds_remaining": job.seconds_remaining,
        "billed_characters": job.result and job.result.characters,
        "error_message": job.refusal and job.refusal.detail,
    }
    return {name: value for name, value in facts.items() if value is not None}


@router.post("/document/{id}/result")
async def document_result(http: Request, id: str) -> Response:
    return download(http, await _job(http, id))


@router.post("/glossaries", status_code=HTTPStatus.CREATED)
async def create_glossary(http: Request) -> Any:
    client, given = await _authorized(http)
    asked, stored = _NewGlossary.of(given), _glossaries(http)
    pair = service_of(http).pairs.find(asked.source_lang, asked.target_lang)
    own = sum(other.client == client for other in stored.values())
    if own >= _GLOSSARIES_OF_A_CLIENT or len(stored) >= _GLOSSARIES:
        raise HTTPException(_QUOTA_EXCEEDED, "There are too many glossaries. Delete some.")
    id, glossary = str(uuid.uuid4()), asked.glossary()
    facts = {
        "glossary_id": id,
        "name": asked.name,
        "ready": True,
        **_glossary_languages(pair),
        "creation_time": datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        "entry_count": len(glossary),
    }
    stored[id] = StoredGlossary(client, pair, glossary, facts)
    return facts


@router.get("/glossaries")
async def list_glossaries(http: Request) -> Any:
    client = await _client(http)
    return {"glossaries": [x.facts for x in _glossaries(http).values() if x.client == client]}


@router.get("/glossaries/{id}")
async def describe_glossary(http: Request, id: str) -> Any:
    return _glossary(http, await _client(http), id).facts


@router.get("/glossaries/{id}/entries")
async def glossary_entries(http: Request, id: str) -> Response:
    terms = _glossary(http, await _client(http), id).glossary.terms
    if not any(kind in http.headers.get("accept", _TSV) for kind in (_TSV, "*/*", "text/*")):
        raise HTTPException(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"Entries come only as {_TSV}.")
    return Response("\n".join(map("\t".join, terms)), media_type=_TSV)


@router.delete("/glossaries/{id}", status_code=HTTPStatus.NO_CONTENT)
async def delete_glossary(http: Request, id: str) -> None:
    _glossary(http, await _client(http), id)
    del _glossaries(http)[id]


@router.get("/glossary-language-pairs")
async def glossary_language_pairs(http: Request) -> Any:
    await _client(http)
    return {"supported_languages": list(map(_glossary_languages, service_of(http).pairs.all))}


@router.api_route("/languages", methods=["GET", "POST"])
async def languages(http: Request) -> Any:
    _, given = await _authorized(http)
    is_target, pairs = _Languages.of(given).type == "target", service_of(http).pairs.all
    found = []
    for code in dict.fromkeys(x.target if is_target else base_language(x.source) for x in pairs):
        forms = {"supports_formality": all(x.has_forms for x in pairs if x.target == code)}
        facts = {"language": code.upper(), "name": language_name(code)}
        found.append(facts | forms if is_target else facts)
    return found


@router.api_route("/usage", methods=["GET", "POST"])
async def usage(http: Request) -> Any:
    count = service_of(http).characters[await _client(http)]
    return {"character_count": count, "character_limit": _NO_LIMIT}


async def _authorized(http: Request, is_upload: bool = False) -> tuple[Client, Given]:
    """Older clients send their key as a parameter."""
    if "authorization" in http.headers:
        client_of(http)  # A wrong key's body is never read.
    given = await (read_upload if is_upload else read_parameters)(http)
    return client_of(http, given.pop("auth_key", None)), given


async def _client(http: Request) -> Client:
    """Of a route that takes no parameters."""
    client, given = await _authorized(http)
    Parameters.of(given)
    return client


async def _job(http: Request, id: str) -> Job:
    client, given = await _authorized(http)
    return service_of(http).job(id + _DocumentKey.of(given).document_key, client)


def _glossaries(http: Request) -> dict[str, StoredGlossary]:
    return http.app.state.glossaries


def _glossary(http: Request, client: Client, id: str) -> StoredGlossary:
    stored = _glossaries(http).get(id)
    if not stored or stored.client != client:
        raise HTTPException(HTTPStatus.NOT_FOUND, "There is no such glossary.")
    return stored


def _glossary_languages(pair: Pair) -> dict[str, str]:
    return {"source_lang": base_language(pair.source), "target_lang": base_language(pair.target)}
