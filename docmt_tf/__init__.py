"""Document-level machine translation with TensorFlow."""

from typing import TYPE_CHECKING, Any

from docmt_tf._moved import keep_former_modules
from docmt_tf.documents.document import Document
from docmt_tf.documents.passage import Passage
from docmt_tf.documents.translation import Problem, Translation
from docmt_tf.errors import UserError
from docmt_tf.runtime import configure_tensorflow

if TYPE_CHECKING:
    from docmt_tf.translator import Translator

__all__ = ["Document", "Passage", "Problem", "Translation", "Translator", "UserError"]
__version__ = "0.1.0"

configure_tensorflow()
keep_former_modules()


def __getattr__(name: str) -> Any:
    if name == "Translator":
        from docmt_tf.translator import Translator

        return Translator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
