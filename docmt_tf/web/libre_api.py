"""LibreTranslate's API."""

from typing import Any, Literal

import pydantic
from fastapi import APIRouter, Request, Response

from docmt_tf.options import require
from docmt_tf.web import layouts
from docmt_tf.web.pairs import Pair, language_name
from docmt_tf.web.protocol import (
    LanguageCode,
    Parameters,
    client_of,
    download,
    read_parameters,
    read_upload,
    service_of,
)

router = APIRouter()

_AUTO = "auto"


class _Languages(Parameters):
    source: LanguageCode
    target: LanguageCode

    def pair(self, http: Request) -> Pair:
        return service_of(http).pairs.find(
            None if self.source == _AUTO else self.source, self.target
        )


class _Texts(_Languages):
    q: str | list[str]
    format: Literal["text", "html"] = "text"
    alternatives: int = 0


class _File(_Languages):
    file: pydantic.InstanceOf[layouts.Upload]


@router.post("/translate")
async def translate(http: Request) -> Any:
    given = await read_parameters(http)
    client, asked = client_of(http, given.pop("api_key", None)), _Texts.of(given)
    require(asked.q, "The parameter 'q' is empty.")
    require(asked.alternatives <= 0, "The parameter 'alternatives' can only be 0.")
    pair, read = asked.pair(http), layouts.as_html if asked.format == "html" else layouts.by_line
    sources = [asked.q] if isinstance(asked.q, str) else asked.q
    texts = await service_of(http).translate(http, client, pair, sources, read, pair.request())
    reply: dict[str, list[Any]] = {"translatedText": texts}
    if asked.source == _AUTO:  # It is the model's, and was not detected.
        reply["detectedLanguage"] = [{"confidence": 0.0, "language": pair.source}] * len(texts)
    return {name: own[0] for name, own in reply.items()} if isinstance(asked.q, str) else reply


@router.post("/translate_file")
async def translate_file(http: Request) -> Any:
    given, service = await read_upload(http), service_of(http)
    client, asked = client_of(http, given.pop("api_key", None)), _File.of(given)
    pair = asked.pair(http)
    job = service.start(client, pair, asked.file.name, asked.file.layout, pair.request())
    await service.wait_for(job, http)
    return {"translatedFileUrl": str(http.url_for("download_file", id=job.id))}


@router.get("/download_file/{id}")
async def download_file(http: Request, id: str) -> Response:
    return download(http, service_of(http).job(id))


@router.get("/languages")
async def languages(http: Request) -> Any:
    pairs = service_of(http).pairs.all
    return [
        {
            "code": code,
            "name": language_name(code),
            "targets": [pair.target for pair in pairs if pair.source == code],
        }
        for code in dict.fromkeys(code for pair in pairs for code in pair.languages)
    ]
