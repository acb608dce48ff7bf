"""Italian."""

from docmt_tf.languages.record import Language

LANGUAGE = Language(quotes=("«", "»"), length=1.1, plurals=((r"[oe]$", "i"), (r"a$", "e")))
