"""Options that belong to one request, on their way from a caller to the graph.

A request is a row: a document and a string of `name=value` lines. So a server can batch requests
with different options. A new option is a field of `RequestOptions`, which makes it a flag and a
keyword, and a line of `RowOptions.parse`.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.config import FORMAL, INFORMAL, ModelConfig
from docmt_tf.data import padded, ragged
from docmt_tf.data.vocabulary import Vocabulary, control_piece
from docmt_tf.limits import MAX_DOCUMENT_BYTES, MAX_LINE_BYTES, MAX_TERM_BYTES
from docmt_tf.text.terms import Entries

match, replace = tf.strings.regex_full_match, tf.strings.regex_replace
_NUMBER = "[0-9]{1,6}"
_TARGET = rf"(?i)target={_NUMBER}(?:\t.*)?"


class RowOptions(NamedTuple):
    """`RequestOptions` in the graph, with a value [D] for each document."""

    use_context: tf.Tensor
    are_unknown: tf.Tensor  # Some name or value means nothing to this graph.
    control: tf.Tensor  # An id, or padding.
    form: tf.Tensor  # That the translation must have: 1 formal, -1 informal, 0 any.
    is_polled: tf.Tensor  # The model settles its form.
    is_only_polled: tf.Tensor  # Nothing is translated, and a negative score means informal.
    wants_remarks: tf.Tensor
    terms: Entries
    names: Entries  # Those that the client has found elsewhere in the document.
    targets: Entries  # Translations that exist already, by the number of their line.

    @classmethod
    def parse(cls, options: tf.Tensor, config: ModelConfig, vocabulary: Vocabulary) -> "RowOptions":
        is_huge, rows = tf.strings.length(options) > MAX_DOCUMENT_BYTES, tf.size(options)
        valid = tf.strings.unicode_transcode(tf.where(is_huge, "", options), "UTF-8", "UTF-8")
        lines = ragged.split(valid, "\n")
        text, row = tf.strings.strip(lines.flat_values), ragged.rows_of(lines)

        def has(pattern: str) -> tf.Tensor:
            return ragged.count(match(text, f"(?i){pattern}"), row, rows) > 0

        def entries(name: str) -> Entries:
            lines = padded.indices(match(text, f"(?i){name}=.*"))
            both = replace(tf.gather(text, lines), "^[^=]*=", "")
            source, target = replace(both, r"\t.*", ""), replace(both, r"^[^\t]*\t?", "")
            return Entries(source, target, tf.gather(row, lines))

        known = ["", "(?:use_context|remarks)=(?:true|false)", "formality=free"]
        known += [r"(?:term|name)=[^\t]*[^\s][^\t]*(?:\t[^\t]*)?"]
        control, chosen = tf.fill([rows], padded.PAD), {}
        for value in config.controls:
            known.append(
                f"{'(?:control|formality)' if value in (FORMAL, INFORMAL) else 'control'}={value}"
            )
            chosen[value] = has(known[-1])
            control = tf.where(chosen[value], vocabulary.ids[control_piece(value)], control)
        known += ["formality=(?:auto|poll)"] if config.settles_formality else []
        size = tf.strings.length(text)
        is_odd = ~match(text, f"(?i){'|'.join(known)}") | (size > MAX_TERM_BYTES + 6)
        is_odd &= ~match(text, _TARGET) | (size > MAX_LINE_BYTES)
        manners = ragged.count(match(text, "(?i)(?:control|formality)=.*"), row, rows)
        use_context = ~has("use_context=false")
        settles_anyway = (manners == 0) & use_context & config.search.use_context
        formal, informal = (
            tf.cast(chosen.get(x, is_huge & False), tf.int32) for x in (FORMAL, INFORMAL)
        )
        return cls(
            use_context=use_context,
            are_unknown=is_huge | (manners > 1) | (ragged.count(is_odd, row, rows) > 0),
            control=control,
            form=formal - informal,
            is_polled=has("formality=(?:auto|poll)") | settles_anyway,
            is_only_polled=has("formality=poll"),
            wants_remarks=has("remarks=true"),
            terms=entries("term"),
            names=entries("name"),
            targets=entries("target"),
        )

    def known_targets(self, lines: tf.RaggedTensor) -> tf.Tensor:
        """For each of all documents' lines, its given translation or nothing."""
        number, text, row = self.targets
        number = tf.strings.to_number(tf.where(match(number, _NUMBER), number, "0"), tf.int32)
        exists = (number > 0) & (number <= tf.gather(lines.row_lengths(), row))
        line = tf.where(exists, tf.gather(lines.row_starts(), row) + number - 1, -1)
        return ragged.join(
            ragged.where(exists, text), ragged.where(exists, line), tf.size(lines.flat_values), " "
        )
