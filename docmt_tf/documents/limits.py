"""The most that a file may hold. docs/limits.md lists these beside the limits of decoding."""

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
