"""What all routes share: the guard before them, their parameters, and downloads."""

import asyncio
import time
import typing
import urllib.parse
from collections.abc import AsyncGenerator
from http import HTTPStatus
from typing import Annotated, Any, Self

import pydantic
from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docmt_tf.errors import UserError
from docmt_tf.options import require
from docmt_tf.web import metrics
from docmt_tf.web.failures import refusal_for
from docmt_tf.web.layouts import Upload
from docmt_tf.web.options import is_loopback
from docmt_tf.web.service import Client, Job, Service

Given = dict[str, Any]
LanguageCode = Annotated[str, pydantic.Field(pattern=r"^[A-Za-z]{2,4}([-_][A-Za-z0-9]{2,8}){0,2}$")]

_BODY_SECONDS = 120.0
_JSON_OBJECT = pydantic.TypeAdapter(Given)  # Unlike `json`, it refuses half a surrogate pair.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Keeps other sites out, counts each request, and lets no exception reach uvicorn's log."""

    def __init__(self, app: ASGIApp, has_keys: bool) -> None:
        self._app, self._has_keys = app, has_keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, http = time.monotonic(), Request(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                route = getattr(scope.get("route"), "path", "other")
                metrics.REQUESTS.labels(route, int(message["status"])).inc()
                metrics.SECONDS.labels(route).observe(time.monotonic() - started)
            await send(message)

        try:
            self._check_origin(http)
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            await (await error_response(http, error))(scope, receive, send_with_headers)

    def _check_origin(self, http: Request) -> None:
        host, origin, site = map(http.headers.get, ("host", "origin", "sec-fetch-site"))
        name = host or ""
        name = name[1:].partition("]")[0] if name.startswith("[") else name.partition(":")[0]
        # A site can point its own name at this machine, and is then of the same origin.
        if not (self._has_keys or is_loopback(name)):
            message = "Without an API key, this server answers only as localhost."
            raise HTTPException(HTTPStatus.FORBIDDEN, message)
        if site:
            is_ours = site in ("same-origin", "none")
        else:
            is_ours = origin in (None, f"http://{host}", f"https://{host}")
        if not (is_ours or (http.method, http.scope["path"]) == ("GET", "/")):
            raise HTTPException(
                HTTPStatus.FORBIDDEN, "Another site's page may not call this server."
            )


async def error_response(http: Request, error: Exception) -> Response:
    refusal = refusal_for(error)
    field = "message" if http.scope["path"].startswith(("/v2/", "/v3/")) else "error"
    return JSONResponse({field: refusal.detail}, refusal.status_code, refusal.headers)


class Parameters(pydantic.BaseModel, extra="forbid", arbitrary_types_allowed=True):
    """One that is not declared is refused, never ignored."""

    @classmethod
    def of(cls, given: Given) -> Self:
        """Clients send null, or an empty field of a form, for what they leave open."""
        values = {}
        for name, value in given.items():
            field = cls.model_fields.get(name)
            if field and typing.get_origin(field.annotation) is list and isinstance(value, str):
                value = [value]
            if value not in (None, "", []) or (field and field.is_required()):
                values[name] = value
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0]) if first["loc"] else "name"
            if first["type"] == "extra_forbidden":
                raise UserError(f"The parameter '{name}' is not supported.") from None
            raise UserError(f"The parameter '{name}' is not valid: {first['msg']}.") from None


def service_of(http: Request) -> Service:
    return http.app.state.service


def client_of(http: Request, key: object = None) -> Client:
    """By the Authorization header, unless the API has the key among its parameters."""
    in_header = http.headers.get("authorization", "").partition(" ")[2].strip()
    return service_of(http).client(key if key and isinstance(key, str) else in_header)


async def read_parameters(http: Request) -> Given:
    """From the address and the body, be that JSON or a form."""
    return await _read(http, service_of(http).options.max_request_bytes)


async def read_upload(http: Request) -> Given:
    """The same, with `file` as an `Upload`."""
    service = service_of(http)
    options = service.options
    with service.receiving():
        given = await _read(http, options.max_file_bytes + options.max_request_bytes)
    if isinstance(file := given.get("file"), UploadFile):
        name = str(given.pop("filename", "") or file.filename)
        given["file"] = Upload.checked(name, await file.read(), options.max_file_bytes)
    else:
        require(file is None, "The parameter 'file' must be one file, in multipart/form-data.")
    return given


def download(http: Request, job: Job) -> Response:
    """A result can be fetched once."""
    file = job.finished().file
    service_of(http).delete(job.id)
    disposition = f"attachment; filename*=UTF-8''{urllib.parse.quote(job.name, safe='')}"
    return Response(
        file, headers={"Content-Disposition": disposition}, media_type="application/octet-stream"
    )


async def _read(http: Request, most_bytes: int) -> Given:
    kind = http.headers.get("content-type", "").partition(";")[0].strip().lower()
    fields: list[tuple[str, Any]] = []
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            chunks = _chunks(http, most_bytes)
            if kind == "multipart/form-data":
                most_text = service_of(http).options.max_request_bytes
                parser = MultiPartParser(http.headers, chunks, max_files=1, max_part_size=most_text)
                parser.spool_max_size = most_bytes  # Or it would go to disk.
                fields += (await parser.parse()).multi_items()
            elif body := b"".join([chunk async for chunk in chunks]):
                fields += _json_fields(body) if kind.endswith("json") else _form_fields(body)
        fields += _form_fields(http.scope["query_string"])
    except TimeoutError:
        raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "The request arrived too slowly.") from None
    except MultiPartException as error:
        if "exceeded maximum size" in error.message:
            raise _too_large(most_text) from None
        raise UserError(f"The form cannot be read: {error.message}") from None
    except (ValueError, LookupError):
        raise UserError("The request is neither a JSON object nor a form, in UTF-8.") from None
    values: dict[str, list[Any]] = {}
    for name, value in fields:
        values.setdefault(name, []).append(value)
    return {name: own if len(own) > 1 else own[0] for name, own in values.items()}


async def _chunks(http: Request, most_bytes: int) -> AsyncGenerator[bytes]:
    size = len(http.scope["query_string"])
    if size + int(http.headers.get("content-length", 0)) > most_bytes:
        raise _too_large(most_bytes)
    async for chunk in http.stream():
        if (size := size + len(chunk)) > most_bytes:
            raise _too_large(most_bytes)
        yield chunk


def _too_large(most_bytes: int) -> HTTPException:
    message = f"The request is over the limit of {most_bytes:,} bytes."
    return HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)


def _json_fields(body: bytes) -> list[tuple[str, Any]]:
    return list(_JSON_OBJECT.validate_json(body).items())


def _form_fields(body: bytes) -> list[tuple[str, str]]:
    return urllib.parse.parse_qsl(body.decode(), keep_blank_values=True, errors="strict")
