"""Finds what `--model` names, without importing TensorFlow."""

import dataclasses
import enum
import os
import re
from pathlib import Path

from docmt_tf.errors import UserError
from docmt_tf.storage.pairs import MULTILINGUAL, as_pair, opus_models

BUNDLED = Path(__file__).parents[1] / "bundled"
RUN_MANIFEST = "model.json"
RUN_CHECKPOINTS = "checkpoints"
WEIGHT_CHOICES = ("best", "last", "average")
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*|(flan-)?t5-\w+")


class Kind(enum.Enum):
    RUN = enum.auto()
    EXPORT = enum.auto()
    PRETRAINED_FOLDER = enum.auto()
    HUB = enum.auto()


@dataclasses.dataclass(frozen=True)
class Location:
    kind: Kind
    path: str
    pair: str = ""  # The languages, such as `de-en`, if the table chose this model for them.

    @property
    def is_bundled(self) -> bool:
        return Path(self.path).parent == BUNDLED


def default_cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "docmt_tf"


def bundled_names() -> list[str]:
    return sorted(manifest.parent.name for manifest in BUNDLED.glob(f"*/{RUN_MANIFEST}"))


def export_versions(base: Path) -> dict[int, Path]:
    """The folders that TF Serving takes for versions of a model."""
    return {int(path.name): path for path in base.glob("*") if path.name.isdecimal()}


def locate(name: str) -> Location:
    """A folder that holds a model wins over a bundled name, and that over the hub."""
    path = Path(name).expanduser()
    if location := _in_folder(path):
        return location
    pair = as_pair(name)
    if (own := pair or name.lower()) in bundled_names():
        return Location(Kind.RUN, str(BUNDLED / own))
    if pair in opus_models():
        return Location(Kind.HUB, opus_models()[pair], pair)
    if path.exists():
        raise UserError(
            f"{name} is not a model: expected a run folder ({RUN_MANIFEST}), an export "
            "(saved_model.pb) or a Hugging Face folder (config.json)."
        )
    if _HUB_ID.fullmatch(name):
        return Location(Kind.HUB, name)
    if pair:
        source, target = pair.split("-")
        raise UserError(
            f"There is no model for {pair} among those of --mode=models. Try a multilingual one: "
            f"--model={MULTILINGUAL} --source_language={source} --target_language={target}"
        )
    raise UserError(
        f"There is no model {name}: it is not a folder, a Hugging Face id (owner/name), a pair "
        f"of languages (de-en) or a bundled model ({', '.join(bundled_names())})."
    )


def _in_folder(path: Path) -> Location | None:
    markers = {
        RUN_MANIFEST: Kind.RUN,
        "saved_model.pb": Kind.EXPORT,
        "config.json": Kind.PRETRAINED_FOLDER,
    }
    for marker, kind in markers.items():
        if (path / marker).is_file():
            return Location(kind, str(path))
    versions = export_versions(path) if path.is_dir() else {}
    return _in_folder(versions[max(versions)]) if versions else None
