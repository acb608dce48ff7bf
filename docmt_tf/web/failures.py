"""What a client is told of an error, and what the log is: never a word of anyone's text."""

import contextlib
import logging
import re
import traceback
from collections.abc import Iterator
from http import HTTPStatus

from fastapi import HTTPException
from starlette.exceptions import HTTPException as AnyRefusal
from starlette.requests import ClientDisconnect

from docmt_tf.errors import UserError
from docmt_tf.web.batching import AbandonedError, BackendError

_CLIENT_HAS_GONE = 499  # As nginx counts it.
_LONGEST_MESSAGE = 500
_ADVICE_ON_FLAGS = re.compile(
    r"(?<=\.) (?:(?!, or )[^.])*--[a-z_]+[^.]*\.$|, or [^.]*--[a-z_][^.]*"
)
_SILENT = logging.CRITICAL + 1
# Readers of files and of forms quote what they warn of. The last two never do.
_LEVELS = {
    "": _SILENT,
    "docmt_tf": _SILENT,
    "docmt_tf.web": logging.INFO,
    "docmt_tf.backends.server": logging.INFO,
}

_log = logging.getLogger(__name__)


def refusal_for(error: BaseException) -> HTTPException:
    if isinstance(error, AnyRefusal):
        return HTTPException(error.status_code, error.detail, error.headers)
    if isinstance(error, UserError):
        message = _ADVICE_ON_FLAGS.sub("", str(error)[:_LONGEST_MESSAGE])
        return HTTPException(HTTPStatus.BAD_REQUEST, message.encode(errors="replace").decode())
    if isinstance(error, AbandonedError | ClientDisconnect):
        return HTTPException(_CLIENT_HAS_GONE, "The request was given up.")
    if isinstance(error, BackendError):
        _log.error(
            "A model or its servers failed with %s", _without_message(error.__cause__ or error)
        )
        return HTTPException(
            HTTPStatus.SERVICE_UNAVAILABLE, "The model has failed. Try again later."
        )
    _log.error("A request failed with %s", _without_message(error))
    return HTTPException(HTTPStatus.INTERNAL_SERVER_ERROR, "The server has failed.")


@contextlib.contextmanager
def logging_no_text() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for name, level in _LEVELS.items():
            logger = logging.getLogger(name)
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(level)
        yield


def _without_message(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__, limit=-3))
    return f"{type(error).__name__}:\n{frames.rstrip()}"
