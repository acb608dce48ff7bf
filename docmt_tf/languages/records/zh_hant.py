"""Chinese in its traditional script."""

import dataclasses

from docmt_tf.languages.records import zh

LANGUAGE = dataclasses.replace(zh.LANGUAGE, quotes=("「", "」"))
