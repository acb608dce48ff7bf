"""What is done to lines before and after the network. All models of one vocabulary share it."""

import dataclasses
import functools
from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from docmt_tf import limits
from docmt_tf.data import padded, ragged
from docmt_tf.data.nests import join, map_columns, take
from docmt_tf.data.vocabulary import Vocabulary, normalize
from docmt_tf.documents import Problem
from docmt_tf.graph.attempts import Outcome, Task
from docmt_tf.graph.row_options import RowOptions
from docmt_tf.languages.calendar_names import calendar_names
from docmt_tf.languages.phrasebook import phrasebook
from docmt_tf.languages.record import language_of, source_language_of
from docmt_tf.limits import REMARKS, Status
from docmt_tf.search.confidence import WITH_PROBLEM
from docmt_tf.text import terms, verbatim
from docmt_tf.text.checks.checker import Checker, is_unfit
from docmt_tf.text.checks.copies import LanguagePair
from docmt_tf.text.lines import Lines, has_several_sentences, without_label
from docmt_tf.text.names import find_names, mark_names, mark_speakers
from docmt_tf.text.protection import protect
from docmt_tf.text.rewriting.casing import starts_with_capital
from docmt_tf.text.rewriting.emphasis import Emphasis
from docmt_tf.text.rewriting.rewritten import Rewritten
from docmt_tf.text.rewriting.spelling import respelled
from docmt_tf.text.tracing import traced_once
from docmt_tf.text.word_keys import looked_up

_BY_LINE = "translations", "problems", "confidence", "weak_words"


class Job(NamedTuple):
    """The lines of D documents. All but the first two have a value for each line."""

    documents: tf.RaggedTensor
    asked: RowOptions
    wanted: tf.Tensor
    reported: tf.Tensor  # It counts towards its document's score and status.
    block: tf.Tensor
    opens: tf.Tensor  # No context reaches across the start of such a line.


class Prepared(NamedTuple):
    """The lines as the model's sentences, with what it takes to turn translations into lines."""

    lines: Lines
    is_foreign: tf.Tensor  # For each line, whether it is in the target language already.
    rewritten: Rewritten | None  # Neither is there without repairs.
    emphasis: Emphasis | None = None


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


@dataclasses.dataclass(frozen=True)
class Rules:
    vocabulary: Vocabulary
    languages: tuple[str | None, str | None]
    repairs: bool
    has_phrasebook: bool

    def prepare(self, job: Job, known: tf.Tensor | None) -> tuple[Prepared, Task]:
        """`known` has each line's given translation, or nothing.

        The task has the sentences of the `Lines`, and then each emphasised word alone.
        """
        prepared, task = self._read(job)
        if known is not None:
            given = functools.partial(self._with_known, task, prepared.lines, known)
            unchanged = functools.partial(tf.nest.map_structure, tf.identity, task)
            task = tf.cond(tf.reduce_any(known != ""), given, unchanged)
        return self._with_emphasis(prepared, task) if self.repairs else (prepared, task)

    def checker(self, lines: Lines) -> Checker:
        return Checker(self.languages, self.vocabulary, lines.protected)

    @traced_once
    def finish(self, job: Job, prepared: Prepared, task: Task, outcome: Outcome) -> TextResult:
        """The fields of `_BY_LINE` have a value for each line, not yet for each document."""
        lines, is_foreign, rewritten, emphasis = prepared
        glosses = outcome.texts[tf.size(lines.line) :, 0]
        task, outcome = take((task, outcome), tf.range(tf.size(lines.line)))
        # A label that came out doubtful stays as it was.
        is_doubtful = tf.reduce_any(outcome.problems, 1)
        keeps_label = lines.is_label & (is_doubtful | _is_all_terms(task.source))
        source = terms.without_marks(task.source)
        texts = tf.where(keeps_label[:, None], source[:, None], outcome.texts)
        problems = outcome.problems & ~lines.is_label[:, None]
        if rewritten:
            is_short = task.wanted & rewritten.shortened.stretch(texts[:, 0])[1]
            problems |= is_short[:, None] & [kind is Problem.LENGTH for kind in Problem]

        def as_lines(column: tf.Tensor) -> tf.Tensor:
            text, language = column, self.languages[1]
            if rewritten and emphasis:
                text = respelled(text, self.vocabulary.added_letters, language)
                text = rewritten.restore(emphasis.restore(text, glosses), language)
            return lines.finish(tf.where(column == "", "", text))

        owner = ragged.rows_of(job.documents)

        def per_document(values: tf.Tensor) -> tf.Tensor:
            row = tf.where(job.reported, owner, -1)
            return tf.math.unsorted_segment_sum(values, row, job.documents.nrows())

        alternatives, parts_of_line = map_columns(as_lines, texts), lines.piece_counts()
        ranks = tf.where((task.wanted & ~lines.is_label)[:, None], outcome.ranks, 0.0)
        remarks = {
            Status.SEVERAL_SENTENCES: has_several_sentences(
                normalize(job.documents.flat_values),
                source_language_of(self.languages[0]),
            ),
            Status.IN_TARGET_LANGUAGE: is_foreign,
        }
        status = sum(
            tf.minimum(per_document(tf.cast(is_set, tf.int32)), 1) * int(flag)
            for flag, is_set in {Status.SPLIT: parts_of_line > 1, **remarks}.items()
        )
        is_told = tf.gather(job.asked.wants_remarks, owner)
        named = tf.stack([remarks[flag] & is_told for flag in REMARKS.values()], 1)
        has_problem = lines.sum(tf.cast(problems, tf.int32)) > 0
        confidence = tf.exp(lines.sum(tf.where(lines.is_label, 0.0, outcome.log_confidence)))
        confidence *= tf.where(tf.reduce_any(has_problem, 1), WITH_PROBLEM, 1.0)
        return TextResult(
            translations=alternatives[:, 0],
            scores=per_document(lines.sum(outcome.log_prob)),
            status=status,
            fallbacks=per_document(lines.sum(tf.cast(outcome.fell_back, tf.int32))),
            alternatives=alternatives,
            ranks=lines.sum(ranks) / tf.cast(parts_of_line, tf.float32)[:, None],
            line_counts=job.documents.row_lengths(),
            problems=_names_of(tf.concat([has_problem, named], 1), [*Problem, *REMARKS]),
            confidence=tf.as_string(confidence, precision=2),
            weak_words=normalize(ragged.join(outcome.weak_words, lines.line, tf.size(owner), " ")),
        )

    @traced_once
    def _read(self, job: Job) -> tuple[Prepared, Task]:
        mark = functools.partial(self._marked, job.asked, ragged.rows_of(job.documents))
        lines = Lines.prepare(job.documents.flat_values, self.vocabulary, self.repairs, mark)
        source, rewritten, is_foreign = lines.sentences, None, tf.zeros_like(job.wanted)
        if self.repairs:
            tokenizer, language = self.vocabulary.source, self.languages[0]
            rewritten = Rewritten.of(source, tokenizer, language, lines.as_written())
            source = rewritten.text
            own_words = tf.strings.regex_replace(lines.protected.text, terms.MARKED, " ")
            is_foreign = LanguagePair(self.languages).is_in_target_language(own_words)
        listed = self._listed(lines, source)
        is_foreign &= lines.sum(tf.cast(listed[:, 0] != "", tf.int32)) == 0
        lines = lines._replace(has_words=lines.has_words & ~is_foreign)
        return Prepared(lines, is_foreign, rewritten), _task(job, lines, source, is_foreign, listed)

    def _listed(self, lines: Lines, sentences: tf.Tensor) -> tf.Tensor:
        """[N, 2], for a day, a month or a stock line that is no speaker; else nothing."""
        table = dict(phrasebook(*self.languages)) if self.repairs and self.has_phrasebook else {}
        if self.repairs and language_of(self.languages[0]).has_plain_calendar:
            table |= {name: (x, x) for name, x in calendar_names(*self.languages).items()}
        entry = looked_up(sentences, {line: at for at, line in enumerate(table)})
        is_caption = tf.strings.regex_full_match(sentences, r"[(\[].*")
        is_whole = starts_with_capital(sentences) | is_caption
        # A piece of a long line is no line.
        is_whole &= ~lines.is_label & (tf.gather(lines.piece_counts(), lines.line) == 1)
        return tf.gather([("", ""), *table.values()], tf.where(is_whole, entry + 1, 0))

    @traced_once
    def _with_emphasis(self, prepared: Prepared, task: Task) -> tuple[Prepared, Task]:
        """Appends each emphasised word as a document of its own."""
        assert prepared.rewritten
        is_plain = task.wanted & ~prepared.rewritten.is_shouted
        sentences = tf.where(is_plain, prepared.lines.sentences, "")
        emphasis = Emphasis.of(sentences, self.vocabulary.source)
        unused = tf.reduce_max(tf.concat([task.document, [0]], 0)) + 1
        document = unused + tf.range(tf.size(emphasis.words))
        lone = take(task, emphasis.sentence)
        small = tf.strings.lower(emphasis.words, "utf-8")
        lone = lone._replace(
            source=small, document=document, form=0 * lone.form, listed=tf.zeros_like(lone.listed)
        )
        return prepared._replace(emphasis=emphasis), join(task, lone)

    def _marked(self, asked: RowOptions, owner: tf.Tensor, lines: tf.Tensor) -> tf.Tensor:
        language = self.languages[0]
        marked = tf.cond(
            tf.size(asked.terms.source) > 0,
            lambda: terms.mark_terms(lines, owner, asked.terms, language, verbatim.SPAN),
            lambda: lines,
        )
        if self.repairs and (rules := language_of(language).names):
            marked = mark_speakers(marked, rules, self.vocabulary.source)
            return mark_names(marked, owner, find_names(lines, owner, asked.names, rules), rules)
        return marked

    @traced_once
    def _with_known(self, task: Task, lines: Lines, known: tf.Tensor) -> Task:
        """Given translations become context, as the model would have written them."""
        tokenizer = self.vocabulary.target
        text = protect(normalize(terms.without_marks(known)), tokenizer.characters).text
        if self.repairs:
            has_label = lines.sum(tf.cast(lines.is_label, tf.int32)) > 0
            text = tf.where(has_label, without_label(text), text)
            text = Rewritten.of(text, tokenizer, self.languages[1]).text
        fits = padded.lengths(tokenizer(text)) <= 2 * limits.MAX_SENTENCE_TOKENS
        text = tf.gather(tf.where(fits & (lines.piece_counts() == 1), text, ""), lines.line)
        is_known = text != ""
        if self.repairs:
            problems = self.checker(lines)(task.source, text, task.line)
            task = task._replace(is_unfit=task.is_unfit | (is_known & is_unfit(problems)))
        target = tf.where(is_known, text, task.target)
        listed = tf.where(is_known[:, None], "", task.listed)
        return task._replace(target=target, wanted=task.wanted & ~is_known, listed=listed)


def _task(
    job: Job, lines: Lines, source: tf.Tensor, is_foreign: tf.Tensor, listed: tf.Tensor
) -> Task:
    """Each label is a document of its own, so that it comes out alike wherever it stands."""
    document = tf.cumsum(tf.cast(job.opens, tf.int32)) - 1
    manner = take((job.asked.control, job.asked.form), ragged.rows_of(job.documents))
    has_words, wanted, is_foreign, document, block, control, form = take(
        (lines.has_words, job.wanted, is_foreign, document, job.block, *manner), lines.line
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
        listed=listed,
    )


def _is_all_terms(sentences: tf.Tensor) -> tf.Tensor:
    return tf.strings.regex_full_match(sentences, rf"(?:{terms.MARKED}|[^\pL{terms.MARKS}])*")


def _names_of(is_set: tf.Tensor, names: list[str]) -> tf.Tensor:
    """[N, names] to strings [N] such as "loop,number"."""
    joined = tf.strings.reduce_join(tf.where(is_set, [f",{name}" for name in names], ""), 1)
    return tf.strings.regex_replace(joined, "^,", "")
