"""The most that a file, a glossary or a call may hold, and how the graph reports on its input."""

import enum

from docmt_tf.errors import UserError

MAX_LINE_CHARACTERS = 5_000_000  # A long novel on one line.
MAX_WORD_CHARACTERS = 1_000_000
MAX_CUE_CHARACTERS = 100_000
# Of a file that is laid out as a whole, such as prose or subtitles.
MAX_FILE_CHARACTERS = 100_000_000
MAX_FILE_LINES = 2_000_000
# Text packs to about a third. Only a gzip or zip file that exceeds both of these is refused.
MAX_PACKING_RATIO = 100
MAX_UNPACKED_BYTES = 100_000_000
MAX_ARCHIVE_BYTES = 500_000_000  # A DOCX or EPUB, with its images.
MAX_NESTING = 256  # libxml2 has the same limit.
MAX_TERM_WORDS = 16  # Of a glossary's source term; a mark counts as a word.
MAX_TERM_BYTES = 500  # Of its source and target together.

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
