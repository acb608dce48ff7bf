"""The modes that train and measure, as functions whose keywords are the flags."""

from pathlib import Path
from typing import Any

from docmt_tf.cli.checks import check_call, claim_outputs
from docmt_tf.cli.flags import flags_of
from docmt_tf.cli.languages import with_chosen_model
from docmt_tf.cli.modes import Modes
from docmt_tf.options import Flags
from docmt_tf.translator import Translator


def train(**flags: Any) -> Path:
    """Trains, or resumes, and returns the run folder.

    >>> train(flagfile="configs/tiny.cfg", model_dir="run", train_source="a.en", ...)
    """
    return Path(_run("train", flags).command.model_dir or "")


def evaluate(model: Any = None, **flags: Any) -> dict[str, Any]:
    """What `--metrics_file` would hold. `model` is a name, a Keras model or a `Translator`."""
    if model is None or isinstance(model, str | Path):
        return _run("evaluate", flags | {"model": model}).metrics
    return _run("evaluate", flags, model).metrics


def compare(**flags: Any) -> dict[str, Any]:
    """What `--metrics_file` would hold for `systems`, a list of models or hypothesis files."""
    return _run("compare", flags).metrics


def _run(mode: str, flags: dict[str, Any], model: Translator | Any = None) -> Modes:
    # No flag can spell a glossary that is a dict.
    as_is = {
        k: v for k, v in flags.items() if k == "glossary" and not isinstance(v, str | Path | None)
    }
    given: Flags = flags_of(flags | dict.fromkeys(as_is)) | as_is | {"mode": (mode,)}
    given = with_chosen_model(given) if model is None else given
    modes = Modes(check_call(given, has_model=model is not None), given, model, prints=False)
    with claim_outputs(modes.command, given):
        modes.run()
    return modes
