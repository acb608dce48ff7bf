"""The files of a Hugging Face model, in a folder or on the hub."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docmt_tf.config import HubModel
from docmt_tf.errors import UserError
from docmt_tf.storage.integrity import file_checksum
from docmt_tf.storage.json_text import parse_json

PICKLES = "pytorch_model.bin", "pytorch_model.bin.index.json"
_CONVERTER = "SFconvertbot"  # The hub's own; anybody can open a pull request.
_LOG_IN = "log in with `hf auth login`, or set HF_TOKEN"

_log = logging.getLogger(__name__)


class Repository:
    """A local folder."""

    is_pinned = False  # A run has recorded which of its files to read.

    def __init__(self, name: str) -> None:
        self.name = name

    def find(self, filename: str) -> Path | None:
        path = Path(self.name) / filename
        return path if path.is_file() else None

    def pin(self) -> HubModel | None:
        """How to get the files that were read again, on any machine."""
        return None

    def turn_to_conversion(self) -> bool:
        """From now on it reads the hub's copy of itself with safetensors, if there is one."""
        return False

    def require(self, filename: str) -> Path:
        if path := self.find(filename):
            return path
        raise UserError(f"{self.name} has no {filename}.")

    def read_json(self, filename: str) -> dict[str, Any]:
        path = self.require(filename)
        try:
            return dict(parse_json(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise UserError(f"{path} is not a JSON object: {error}") from error

    def optional_json(self, filename: str) -> dict[str, Any]:
        return self.read_json(filename) if self.find(filename) else {}

    def damaged(self, part: str, reason: object) -> UserError:
        return UserError(
            f"Cannot read the {part} of {self.name} ({reason}). Download the model again; "
            "a git clone needs Git LFS."
        )


class HubRepository(Repository):
    """A model on the hub. Files in the cache are used as they are, so it works offline."""

    def __init__(self, name: str, pinned: HubModel | None = None) -> None:
        super().__init__(name)
        self._expected = pinned.checksums if pinned else {}
        self._revision = pinned.revision if pinned else "main"
        self._checksums: dict[str, str] = {}
        self.is_pinned = pinned is not None

    def find(self, filename: str) -> Path | None:
        if self.is_pinned and filename not in self._expected:
            return None
        path = self._fetch(filename)
        if path is None:
            return None
        self._checksums[filename] = file_checksum(path)
        if self.is_pinned and self._checksums[filename] != self._expected[filename]:
            raise UserError(
                f"{filename} of {self.name} does not match its recorded checksum. "
                f"Delete {path.resolve()} to download it again."
            )
        self._revision = path.parents[len(Path(filename).parts) - 1].name  # snapshots/<commit>/
        return path

    def pin(self) -> HubModel:
        return HubModel(self.name, self._revision, dict(self._checksums))

    def turn_to_conversion(self) -> bool:
        import huggingface_hub

        # Weights that are in the cache need no question to the hub.
        cached = (
            huggingface_hub.try_to_load_from_cache(self.name, name, revision=self._revision)
            for name in PICKLES
        )
        if self.is_pinned or any(isinstance(path, str) for path in cached):
            return False
        if not (revision := self._cached_conversion() or self._open_conversion()):
            return False
        self._revision = revision
        for filename in list(self._checksums):  # A run pins one commit, and must find all there.
            self.require(filename)
        return True

    def _cached_conversion(self) -> str | None:
        cache = self.require("config.json").parents[2]
        return next((f"refs/pr/{x.name}" for x in sorted(cache.glob("refs/refs/pr/*"))), None)

    def _open_conversion(self) -> str | None:
        """The converter's pull request, if it adds one commit to the files that were read."""
        import huggingface_hub

        hub = huggingface_hub.HfApi()
        with self._explaining("weights"):
            for request in hub.get_repo_discussions(
                self.name, author=_CONVERTER, discussion_type="pull_request"
            ):
                if request.author == _CONVERTER and request.status == "open":
                    commits = hub.list_repo_commits(self.name, revision=request.git_reference)
                    if [commit.commit_id for commit in commits[1:2]] == [self._revision]:
                        return request.git_reference
        return None

    def _fetch(self, filename: str) -> Path | None:
        import huggingface_hub
        from huggingface_hub.errors import RemoteEntryNotFoundError

        with self._explaining(filename), contextlib.suppress(RemoteEntryNotFoundError):
            cached = huggingface_hub.try_to_load_from_cache(
                self.name, filename, revision=self._revision
            )
            if cached is not None:  # A path, or the note that the hub has no such file.
                return Path(cached) if isinstance(cached, str) else None
            _log.info("Fetching %s of %s from the Hugging Face hub.", filename, self.name)
            return Path(
                huggingface_hub.hf_hub_download(self.name, filename, revision=self._revision)
            )
        return None

    @contextlib.contextmanager
    def _explaining(self, part: str) -> Iterator[None]:
        from huggingface_hub import errors

        try:
            yield
        except errors.GatedRepoError as error:
            raise UserError(
                f"{self.name} is a gated model. Accept its terms on its page of the Hugging Face "
                f"hub, then {_LOG_IN}."
            ) from error
        except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
            # The hub gives one answer for a private model and for one that does not exist.
            raise UserError(
                f"{self.name} is neither a folder nor a public model on the hub. If it is private, "
                f"{_LOG_IN}."
            ) from error
        except Exception as error:  # The hub's HTTP client has its own tree of errors.
            raise UserError(
                f"The {part} of {self.name} could not be downloaded from the Hugging Face hub. "
                "The first use needs a network connection; without one, copy the model's folder "
                "from another machine, and give that as --model. "
                f"({str(error).splitlines()[0] if str(error) else type(error).__name__})"
            ) from error
