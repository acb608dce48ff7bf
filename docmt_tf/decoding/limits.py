"""What one call of the document graph accepts, and how it reports on what it was given."""

import enum

from docmt_tf.errors import UserError

MAX_DOCUMENT_LINES = 10_000
MAX_DOCUMENT_BYTES = 2_000_000
MAX_LINE_BYTES = 100_000
MAX_SENTENCE_TOKENS = 512  # A longer line is translated in parts.


class Status(enum.IntFlag):
    OK = 0
    REPAIRED = 1  # Invalid UTF-8 was dropped.
    SPLIT = 2  # A long line was translated in parts.
    TOO_LARGE = 4  # Past a limit: nothing was translated, and the lines are empty.
    UNKNOWN_OPTIONS = 8  # Nothing was translated either.
    SEVERAL_SENTENCES = 16  # A line holds several, which are translated worse together.
    IN_TARGET_LANGUAGE = 32  # A line is so already, and came back as it was.


# With the option `remarks=true`, a line's problems also name those of these that it set.
REMARKS = {str(x.name).lower(): x for x in (Status.SEVERAL_SENTENCES, Status.IN_TARGET_LANGUAGE)}


def too_large() -> UserError:
    return UserError(
        "A document that must be translated whole, as by a memory model, may have at most "
        f"{MAX_DOCUMENT_LINES:,} sentences and {MAX_DOCUMENT_BYTES:,} bytes. Divide it."
    )


def check_memory_size(sentences: int) -> None:
    if sentences > MAX_DOCUMENT_LINES:
        raise UserError(
            f"A document has {sentences:,} sentences, and a memory model takes at most "
            f"{MAX_DOCUMENT_LINES:,}. Mark its documents, or divide it into chapters."
        )
