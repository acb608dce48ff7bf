"""The routes behind the page in `static/`. They are no stable API."""

import functools
from http import HTTPStatus
from pathlib import Path
from typing import Any, Literal

import pydantic
from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse

from docmt_tf.web import layouts
from docmt_tf.web.pairs import language_name
from docmt_tf.web.protocol import LanguageCode, Parameters, client_of, read_upload, service_of

STATIC = Path(__file__).with_name("static")

router = APIRouter()

# Its script may run, but in an origin of its own and with no network.
_REVIEW_POLICY = (
    "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; frame-ancestors 'self'"
)


class _Order(Parameters):
    source: LanguageCode
    target: LanguageCode
    formality: Literal["formal", "informal"] | None = None
    file: pydantic.InstanceOf[layouts.Upload]
    is_pasted: bool = False  # It is then prose, whatever it looks like.


@router.get("/")
async def page() -> Response:
    return FileResponse(STATIC / "index.html")


@router.get("/page/settings")
async def settings(http: Request) -> Any:
    service = service_of(http)
    pairs = [
        {
            "source": pair.source,
            "target": pair.target,
            "name": " to ".join(map(language_name, pair.languages)),
            "hasForms": pair.has_forms,
        }
        for pair in service.pairs.all
    ]
    most_bytes = service.options.max_file_bytes
    return {"pairs": pairs, "needsKey": bool(service.clients), "mostBytes": most_bytes}


@router.post("/page/jobs")
async def start(http: Request) -> Any:
    client = client_of(http)
    asked, service = _Order.of(await read_upload(http)), service_of(http)
    pair, file = service.pairs.find(asked.source, asked.target), asked.file
    read: Any = file.layout
    if asked.is_pasted:
        read = functools.partial(layouts.as_prose, file.data.decode(errors="replace"))
    request = pair.request(asked.formality)
    return {"id": service.start(client, pair, file.name, read, request, with_review=True).id}


@router.get("/page/jobs/{id}")
async def status(http: Request, id: str) -> Any:
    job = service_of(http).job(id)
    error = job.refusal and job.refusal.detail
    return {"status": job.status, "share": job.progress.share, "error": error}


@router.get("/page/jobs/{id}/review")
async def review(http: Request, id: str) -> Response:
    text = service_of(http).job(id).finished().review
    return HTMLResponse(text, headers={"Content-Security-Policy": _REVIEW_POLICY})


@router.delete("/page/jobs/{id}", status_code=HTTPStatus.NO_CONTENT)
async def delete(http: Request, id: str) -> None:
    service_of(http).delete(id)
