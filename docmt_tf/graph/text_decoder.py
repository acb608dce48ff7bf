"""The graph from strings to strings that `translate` runs and `export` saves.

Rows never affect each other, and no content makes an op fail: a server merges the requests
of different clients into one call.
"""

import dataclasses
import functools
from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from docmt_tf import limits
from docmt_tf.config import SearchConfig
from docmt_tf.data import padded, ragged
from docmt_tf.data.nests import join, map_columns, put, take
from docmt_tf.data.vocabulary import normalize
from docmt_tf.documents import Problem
from docmt_tf.graph.attempts import Attempts, Outcome, Task
from docmt_tf.graph.formality import with_settled_form, with_shown_form
from docmt_tf.graph.row_options import RowOptions
from docmt_tf.languages.record import language_of, source_language_of
from docmt_tf.limits import REMARKS, Status
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.search.confidence import WITH_PROBLEM
from docmt_tf.search.document_decoder import DocumentDecoder
from docmt_tf.text import address, terms, verbatim
from docmt_tf.text.checks.checker import Checker
from docmt_tf.text.checks.copies import LanguagePair
from docmt_tf.text.lines import Lines, has_several_sentences, without_label
from docmt_tf.text.names import find_names, mark_names, mark_speakers
from docmt_tf.text.protection import protect
from docmt_tf.text.rewriting.emphasis import Emphasis
from docmt_tf.text.rewriting.rewritten import Rewritten
from docmt_tf.text.rewriting.spelling import respelled

_LINES_FOLLOWED = 30
_BY_LINE = "translations", "problems", "confidence", "weak_words"


class TextResult(NamedTuple):
    translations: tf.Tensor  # [D], as many lines as came in
    scores: tf.Tensor  # [D], summed log-probability
    status: tf.Tensor  # [D]
    fallbacks: tf.Tensor  # [D]
    alternatives: tf.Tensor  # [lines that are not blank, alternatives]
    ranks: tf.Tensor  # The same shape; -inf where the search found no more.
    line_counts: tf.Tensor  # [D], how many rows of those two belong to each document
    problems: tf.Tensor  # [D], like `translations`; a line is such as "loop,number", or ""
    confidence: tf.Tensor  # [D], like `translations`; a line is such as "0.83"
    weak_words: tf.Tensor  # [D], like `translations`; a line has words of that line

    def with_lines(self, change: Callable[[tf.Tensor], tf.Tensor]) -> "TextResult":
        return self._replace(**{name: change(getattr(self, name)) for name in _BY_LINE})


class TextDecoder:
    def __init__(
        self, model: TranslationModel, config: SearchConfig, alternatives: int = 1
    ) -> None:
        self._model = model
        self._config = config
        self._system = dataclasses.replace(model.config, search=config)
        self._alternatives = alternatives

    def documents(self, documents: tf.Tensor, options: tf.Tensor | None = None) -> TextResult:
        """Each string is a document, one sentence a line. `row_options.py` reads `options`."""
        asked, (lines,), status = self._admit(options, documents)
        is_filled = normalize(lines.flat_values) != ""
        filled = ragged.select(lines, is_filled)
        forces = self._config.forces(self._model.config.context)
        document = ragged.rows_of(filled)
        position = tf.range(tf.size(document)) - tf.gather(filled.row_starts(), document)
        known = ragged.where(is_filled, asked.known_targets(lines))
        if self._system.settles_formality:
            forms = address.form_of(filled.flat_values, known, self._system.language_pair)
            most = tf.math.unsorted_segment_sum(forms, document, tf.size(documents))
            asked = with_shown_form(asked, most, asked.is_polled, self._model.vocabulary)
        result = self._translate(
            DocumentDecoder(self._model, self._config, self._alternatives),
            filled,
            asked,
            known=known if forces else None,
            wanted=tf.ones_like(document, tf.bool),
            reported=tf.ones_like(document, tf.bool),
            block=position // self._config.block_size,
            opens=(position == 0) | ~tf.gather(asked.use_context, document),
        )
        refused = _blank_lines(tf.where(status >= int(Status.TOO_LARGE), documents, ""))

        def as_documents(texts: tf.Tensor) -> tf.Tensor:
            written = put(tf.fill(tf.shape(is_filled), ""), padded.indices(is_filled), texts)
            return _join_lines(lines.with_flat_values(written)) + refused

        return result.with_lines(as_documents)._replace(status=result.status + status)

    def next_sentence(
        self,
        source_before: tf.Tensor,
        target_before: tf.Tensor,
        source: tf.Tensor,
        source_after: tf.Tensor,
        options: tf.Tensor | None = None,
    ) -> TextResult:
        """One sentence a row. Previous sentences that come without a translation get one."""
        context, rows = self._config.window(self._model.config.context), tf.size(source)
        asked, parts, status = self._admit(
            options, source_before, target_before, source, source_after
        )
        earlier, translated, current, later = map(_without_blanks, parts)
        before, after = context.sentences_before, context.source_next
        sentence = tf.strings.reduce_join(current, axis=1, separator=" ")[:, None]
        lines = tf.concat([_last(earlier, before), sentence, _first(later, after)], 1)
        known = tf.concat([_last(translated, before), tf.fill([rows, 1 + after], "")], 1)
        offset = tf.tile(tf.range(-before, 1 + after), [rows])
        has_context = tf.repeat(asked.use_context, before + 1 + after)
        if self._system.settles_formality:
            asked = self._following(asked, earlier, translated)
        result = self._translate(
            DocumentDecoder(self._model, self._config.updated({"target_context": "force"})),
            tf.RaggedTensor.from_tensor(lines, row_splits_dtype=tf.int32),
            asked,
            known=tf.reshape(known, [-1]),
            wanted=(offset == 0) | ((offset < 0) & has_context & bool(context.target_prev)),
            reported=offset == 0,
            block=tf.zeros_like(offset),
            opens=(offset == -before) | ~has_context,
        )
        result = result.with_lines(functools.partial(ragged.where, offset == 0))
        return result._replace(status=result.status + status)

    def _admit(
        self, options: tf.Tensor | None, *inputs: tf.Tensor
    ) -> tuple[RowOptions, list[tf.RaggedTensor], tf.Tensor]:
        """Each row's options, the lines of each input, and each row's status."""
        options = tf.zeros_like(inputs[0]) if options is None else options
        asked = RowOptions.parse(options, self._system, self._model.vocabulary)
        lines, status = _valid_lines(*(tf.where(asked.are_unknown, "", text) for text in inputs))
        return asked, lines, tf.where(asked.are_unknown, int(Status.UNKNOWN_OPTIONS), status)

    def _following(
        self, asked: RowOptions, sources: tf.RaggedTensor, targets: tf.RaggedTensor
    ) -> RowOptions:
        """A row without a control takes the last form of address that its translations show."""
        pairs = (tf.reshape(_last(x, _LINES_FOLLOWED), [-1]) for x in (sources, targets))
        forms = address.form_of(next(pairs), next(pairs), self._model.config.language_pair)
        recency = 2 ** tf.range(_LINES_FOLLOWED)  # Each line outweighs all before it.
        weight = tf.reduce_sum(tf.reshape(forms, [-1, _LINES_FOLLOWED]) * recency, 1)
        # Unless it is settled, following a form is one of the repairs, as within a document.
        repairs = self._config.repair and self._system.follows_formality
        follows = asked.use_context & (asked.is_polled | repairs)
        return with_shown_form(asked, weight, follows, self._model.vocabulary)

    def _marked(self, asked: RowOptions, owner: tf.Tensor, lines: tf.Tensor) -> tf.Tensor:
        config = self._system
        marked = tf.cond(
            tf.size(asked.terms.source) > 0,
            lambda: terms.mark_terms(
                lines, owner, asked.terms, config.source_language, verbatim.SPAN
            ),
            lambda: lines,
        )
        if config.keeps_names and (rules := language_of(config.source_language).names):
            marked = mark_speakers(marked, rules, self._model.vocabulary.source)
            return mark_names(marked, owner, find_names(lines, owner, asked.names, rules), rules)
        return marked

    def _translate(
        self,
        decoder: DocumentDecoder,
        documents: tf.RaggedTensor,
        asked: RowOptions,
        *,  # All of these have a value for each line.
        known: tf.Tensor | None,
        wanted: tf.Tensor,
        reported: tf.Tensor,
        block: tf.Tensor,
        opens: tf.Tensor,  # No context reaches across the start of such a line.
    ) -> TextResult:
        """Fills all fields. Those of `_BY_LINE` have a value for each line."""
        config, vocabulary = self._model.config, self._model.vocabulary
        owner = ragged.rows_of(documents)
        mark = functools.partial(self._marked, asked, owner)
        lines = Lines.prepare(documents.flat_values, vocabulary, self._config.repair, mark)
        source, rewritten = lines.sentences, None
        is_foreign = tf.zeros_like(wanted)
        if self._config.repair:
            as_written = lines.as_written()
            rewritten = Rewritten.of(source, vocabulary.source, config.source_language, as_written)
            source = rewritten.text
            own_words = tf.strings.regex_replace(lines.protected.text, terms.MARKED, " ")
            is_foreign = LanguagePair(config).is_in_target_language(own_words)
            lines = lines._replace(has_words=lines.has_words & ~is_foreign)
        check = Checker(config, vocabulary, lines.protected)
        document = tf.cumsum(tf.cast(opens, tf.int32)) - 1
        task = _task(
            lines,
            source,
            (wanted, is_foreign, document, block, *take((asked.control, asked.form), owner)),
        )
        if known is not None:
            given = functools.partial(self._with_known, task, lines, known, check)
            unchanged = functools.partial(tf.nest.map_structure, tf.identity, task)
            task = tf.cond(tf.reduce_any(known != ""), given, unchanged)
        attempts = Attempts(decoder, self._model, self._config, check)
        if rewritten:
            is_plain = task.wanted & ~rewritten.is_shouted
            emphasis = Emphasis.of(tf.where(is_plain, lines.sentences, ""), vocabulary.source)
            extended = _with_lone_words(task, emphasis)
            outcome, form = self._outcome(attempts, extended, owner, lines, asked)
            glosses = outcome.texts[tf.size(source) :, 0]
            outcome = take(outcome, tf.range(tf.size(source)))
        else:
            outcome, form = self._outcome(attempts, task, owner, lines, asked)

        # A label that came out doubtful stays as it was.
        keeps_label = lines.is_label & (tf.reduce_any(outcome.problems, 1) | _is_all_terms(source))
        texts = tf.where(keeps_label[:, None], terms.without_marks(source)[:, None], outcome.texts)
        problems = outcome.problems & ~lines.is_label[:, None]
        if rewritten:
            is_short = task.wanted & rewritten.shortened.stretch(texts[:, 0])[1]
            problems |= is_short[:, None] & [kind is Problem.LENGTH for kind in Problem]

        def finish(column: tf.Tensor) -> tf.Tensor:
            text = column
            if rewritten:
                text = respelled(text, vocabulary.added_letters, config.target_language)
                text = rewritten.restore(emphasis.restore(text, glosses), config.target_language)
            return lines.finish(tf.where(column == "", "", text))

        def per_document(values: tf.Tensor) -> tf.Tensor:
            row = tf.where(reported, owner, -1)
            return tf.math.unsorted_segment_sum(values, row, documents.nrows())

        alternatives, parts_of_line = map_columns(finish, texts), lines.piece_counts()
        ranks = tf.where((task.wanted & ~lines.is_label)[:, None], outcome.ranks, 0.0)
        remarks = {
            Status.SEVERAL_SENTENCES: has_several_sentences(
                normalize(documents.flat_values), source_language_of(config.source_language)
            ),
            Status.IN_TARGET_LANGUAGE: is_foreign,
        }
        status = sum(
            tf.minimum(per_document(tf.cast(is_set, tf.int32)), 1) * int(flag)
            for flag, is_set in {Status.SPLIT: parts_of_line > 1, **remarks}.items()
        )
        is_told = tf.gather(asked.wants_remarks, owner)
        named = tf.stack([remarks[flag] & is_told for flag in REMARKS.values()], 1)
        has_problem = lines.sum(tf.cast(problems, tf.int32)) > 0
        named = tf.concat([has_problem, named], 1)
        confidence = tf.exp(lines.sum(tf.where(lines.is_label, 0.0, outcome.log_confidence)))
        confidence *= tf.where(tf.reduce_any(has_problem, 1), WITH_PROBLEM, 1.0)
        weak = ragged.join(outcome.weak_words, lines.line, tf.size(owner), " ")
        return TextResult(
            translations=alternatives[:, 0],
            scores=tf.where(
                asked.is_only_polled,
                tf.cast(form, tf.float32),
                per_document(lines.sum(outcome.log_prob)),
            ),
            status=status,
            fallbacks=per_document(lines.sum(tf.cast(outcome.fell_back, tf.int32))),
            alternatives=alternatives,
            ranks=lines.sum(ranks) / tf.cast(parts_of_line, tf.float32)[:, None],
            line_counts=documents.row_lengths(),
            problems=_names_of(named, [*Problem, *REMARKS]),
            confidence=tf.as_string(confidence, precision=2),
            weak_words=normalize(weak),
        )

    def _outcome(
        self, attempts: Attempts, task: Task, owner: tf.Tensor, lines: Lines, asked: RowOptions
    ) -> tuple[Outcome, tf.Tensor]:
        """The translations, and each row's form of address."""
        config, vocabulary = self._model.config, self._model.vocabulary
        if not config.settles_formality:
            return attempts(task), asked.form
        index = tf.range(tf.size(task.line))
        is_no_speech = (index < lines.label_count) | (index >= tf.size(lines.line))
        asker = tf.gather(owner, task.line)
        return with_settled_form(attempts, task, asker, is_no_speech, asked, config, vocabulary)

    def _with_known(self, task: Task, lines: Lines, known: tf.Tensor, check: Checker) -> Task:
        """Given translations become context, as the model would have written them."""
        config, tokenizer = self._model.config, self._model.vocabulary.target
        text = protect(normalize(terms.without_marks(known)), tokenizer.characters).text
        if self._config.repair:
            has_label = lines.sum(tf.cast(lines.is_label, tf.int32)) > 0
            text = tf.where(has_label, without_label(text), text)
            text = Rewritten.of(text, tokenizer, config.target_language).text
        fits = padded.lengths(tokenizer(text)) <= 2 * limits.MAX_SENTENCE_TOKENS
        text = tf.gather(tf.where(fits & (lines.piece_counts() == 1), text, ""), lines.line)
        is_known = text != ""
        if self._config.repair:
            problems = check(task.source, text, task.line)
            is_doubtful = tf.reduce_any(
                problems & [kind is not Problem.TERM for kind in Problem], 1
            )
            task = task._replace(is_unfit=task.is_unfit | (is_known & is_doubtful))
        target = tf.where(is_known, text, task.target)
        return task._replace(target=target, wanted=task.wanted & ~is_known)


def _task(lines: Lines, source: tf.Tensor, by_line: tuple[tf.Tensor, ...]) -> Task:
    """Each label is a document of its own, so that it comes out alike wherever it stands."""
    has_words, wanted, is_foreign, document, block, control, form = take(
        (lines.has_words, *by_line), lines.line
    )
    return Task(
        source=source,
        # A line without words is its own translation.
        target=tf.where(has_words, "", terms.without_marks(source)),
        is_unfit=is_foreign,
        wanted=wanted & has_words & ~(lines.is_label & _is_all_terms(source)),
        document=tf.where(lines.is_label, tf.range(tf.size(source)), document + lines.label_count),
        block=block,
        line=lines.line,
        control=control,
        form=form,
    )


def _is_all_terms(sentences: tf.Tensor) -> tf.Tensor:
    return tf.strings.regex_full_match(sentences, rf"(?:{terms.MARKED}|[^\pL{terms.MARKS}])*")


def _with_lone_words(task: Task, emphasis: Emphasis) -> Task:
    """Appends each emphasised word as a document of its own."""
    unused = tf.reduce_max(tf.concat([task.document, [0]], 0)) + 1
    document = unused + tf.range(tf.size(emphasis.words))
    lone = take(task, emphasis.sentence)
    small = tf.strings.lower(emphasis.words, "utf-8")
    return join(task, lone._replace(source=small, document=document, form=0 * lone.form))


def _names_of(is_set: tf.Tensor, names: list[str]) -> tf.Tensor:
    """[N, names] to strings [N] such as "loop,number"."""
    joined = tf.strings.reduce_join(tf.where(is_set, [f",{name}" for name in names], ""), 1)
    return tf.strings.regex_replace(joined, "^,", "")


def _valid_lines(*inputs: tf.Tensor) -> tuple[list[tf.RaggedTensor], tf.Tensor]:
    """Splits each input [D] into valid lines. A row that is past a limit gets no lines."""
    too_large = tf.reduce_any([tf.strings.length(x) > limits.MAX_DOCUMENT_BYTES for x in inputs], 0)
    inputs = tuple(tf.where(too_large, "", text) for text in inputs)
    valid = [tf.strings.unicode_transcode(x, "UTF-8", "UTF-8", errors="ignore") for x in inputs]
    repaired = tf.reduce_any([a != b for a, b in zip(inputs, valid, strict=True)], 0)
    split = [ragged.split(text, "\n") for text in valid]
    for lines in split:
        sizes, row = tf.strings.length(lines.flat_values), ragged.rows_of(lines)
        too_large |= tf.math.segment_sum(tf.minimum(sizes, 1), row) > limits.MAX_DOCUMENT_LINES
        too_large |= tf.math.segment_max(sizes, row) > limits.MAX_LINE_BYTES
    admitted = [ragged.select(x, ~tf.gather(too_large, ragged.rows_of(x))) for x in split]
    status = tf.where(too_large, int(Status.TOO_LARGE), tf.where(repaired, int(Status.REPAIRED), 0))
    return admitted, status


def _join_lines(lines: tf.RaggedTensor) -> tf.Tensor:
    """The op's own separator would not do: it is left out after empty lines at the start."""
    document = ragged.rows_of(lines)
    is_last = tf.range(tf.size(document)) + 1 == tf.gather(lines.row_limits(), document)
    ended = lines.flat_values + tf.where(is_last, "", "\n")
    return tf.strings.unsorted_segment_join(ended, document, lines.nrows())


def _blank_lines(documents: tf.Tensor) -> tf.Tensor:
    """Only the line ends of each string, whatever bytes stand between them."""
    text = tf.strings.unicode_transcode(documents, "ISO-8859-1", "UTF-8")
    return tf.strings.regex_replace(text, r"[^\n]+", "")


def _without_blanks(lines: tf.RaggedTensor) -> tf.RaggedTensor:
    return ragged.select(lines, normalize(lines.flat_values) != "")


def _first(lines: tf.RaggedTensor, count: int) -> tf.Tensor:
    return lines.to_tensor("", shape=[None, count])


def _last(lines: tf.RaggedTensor, count: int) -> tf.Tensor:
    return tf.reverse(_first(lines[:, ::-1], count), [1])
