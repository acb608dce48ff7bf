"""Puts a glossary's targets into the source, between marks, as Dinu et al. 2019 do.

"two lamps" becomes "two ⟨Strahler⟩", whose closing mark says that it is a plural. A model that was
trained on such text copies the term and inflects it. Training and translation both mark here.
"""

from typing import NamedTuple

import tensorflow as tf
import tensorflow_text as tf_text

from docmt_tf.data import padded, ragged
from docmt_tf.data.vocabulary import normalize
from docmt_tf.documents.glossary import WORD, plural_rules
from docmt_tf.documents.limits import MAX_TERM_WORDS

# Noncharacters, which normalising leaves alone and `without_marks` takes out of users' text.
OPEN, SINGULAR, PLURAL, EXACT, SPACE = "\ufdd2", "\ufdd3", "\ufdd4", "\ufdd5", "\ufdd6"
CLOSERS = SINGULAR + PLURAL + EXACT
MARKS = OPEN + CLOSERS + SPACE
MARKED = f"{OPEN}[^{OPEN}{CLOSERS}]*[{CLOSERS}]"

# A very short term must be a word, with an ending or the rest of a compound: Ei is not in "eine".
_SHORT_STEM = r" \1(?:[aeiounsx]|e[nrsm]|ern|\\pL{4,})? "
_CODES = 1 << 38
_WEIGHTS = [pow(48_271, power, 262_139) for power in range(1, MAX_TERM_WORDS + 3)]

match, replace = tf.strings.regex_full_match, tf.strings.regex_replace


class Entries(NamedTuple):
    """Glossaries as vectors [E]. An entry holds only for the lines of its owner."""

    source: tf.Tensor
    target: tf.Tensor
    owner: tf.Tensor


def without_marks(text: tf.Tensor) -> tf.Tensor:
    return replace(replace(text, SPACE, " "), f"[{MARKS}]", "")


def terms_of(sentences: tf.Tensor) -> tf.RaggedTensor:
    """Each sentence's terms, with their marks."""
    tokens = ragged.split_around(sentences, MARKED)
    return ragged.select(tokens, ragged.positions(tokens) % 2 == 1)


def mark_terms(
    lines: tf.Tensor,
    owner: tf.Tensor,
    entries: Entries,
    language: str | None,
    opaque: str = MARKED,
) -> tf.Tensor:
    """`opaque` matches spans, such as URLs, that a term can only match as a whole."""
    pattern = rf"{opaque}|(?:{WORD})(?:['’]t\b)?|[^ -]"
    tokens = ragged.split_around(lines, pattern)
    text, line = tokens.flat_values, ragged.rows_of(tokens)
    at = padded.indices(ragged.positions(tokens) % 2 == 1)  # The words among the tokens.
    words, word_line = tf.gather(text, at), tf.gather(line, at)
    entry, is_plural, size = _longest_matches(words, word_line, owner, entries, language, pattern)

    starts = padded.indices(size > 0)
    first, last = tf.gather(at, starts), tf.gather(at, starts + tf.gather(size, starts) - 1)
    index = tf.range(tf.size(text))
    found = tf.searchsorted(first, index, "right") - 1  # The match that began last.
    is_inside = found == tf.searchsorted(last, index, "left")
    as_written = ragged.join(
        ragged.where(is_inside, text), ragged.where(is_inside, found), tf.size(starts)
    )
    target = normalize(without_marks(tf.gather(entries.target, tf.gather(entry, starts))))
    closer = tf.where(target == "", EXACT, tf.where(tf.gather(is_plural, starts), PLURAL, SINGULAR))
    term = replace(tf.where(target == "", tf.strings.strip(as_written), target), " ", SPACE)
    marked = (
        replace(as_written, "^( ?).*", r"\1") + OPEN + term + closer
    )  # A span may have a space.
    text = tf.tensor_scatter_nd_update(tf.where(is_inside, "", text), first[:, None], marked)
    return ragged.join(text, line, tf.size(lines))


def _longest_matches(
    words: tf.Tensor,
    line: tf.Tensor,
    owner: tf.Tensor,
    entries: Entries,
    language: str | None,
    pattern: str,
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """For each word: the entry that begins there, whether in the plural, and its words, or 0."""
    count, source = tf.size(entries.source), normalize(entries.source)
    small = tf.strings.lower(source, "utf-8")
    plurals = tf.concat([replace(small, *rule) for rule in plural_rules(language)], 0)
    differs = padded.indices(plurals != tf.tile(small, [len(plural_rules(language))]))
    # In the order of preference: as it is written, in any case, in the plural.
    forms = tf.concat([source, source, tf.gather(plurals, differs)], 0)
    entry_of = tf.concat([tf.range(2 * count), differs], 0) % tf.maximum(count, 1)
    parts = ragged.split_around(forms, pattern)
    parts = ragged.select(parts, ragged.positions(parts) % 2 == 1)
    form, place = ragged.rows_of(parts), tf.minimum(ragged.positions(parts), MAX_TERM_WORDS)
    codes = tf.where(form < count, *_codes(parts.flat_values))
    weights = tf.constant(_WEIGHTS, tf.int64)
    keys = tf.math.unsorted_segment_sum(codes * tf.gather(weights, place), form, tf.size(forms))
    keys += _owner_key(tf.gather(entries.owner, entry_of))
    keys = tf.concat([keys, [tf.int64.max]], 0)
    order = tf.math.top_k(-keys, tf.size(keys)).indices  # Equal keys keep their order.
    keys = tf.gather(keys, order)

    # The key of the phrase of each size that begins at each word: [2, W, sizes].
    sizes = tf.range(1, 1 + tf.minimum(padded.longest(place) + 1, MAX_TERM_WORDS))
    ends = tf.range(tf.size(words))[:, None] + sizes - 1
    within = tf.minimum(ends, tf.size(words) - 1)
    weighted = tf.gather(tf.stack(_codes(words)), within, axis=1) * weights[: tf.size(sizes)]
    phrases = tf.cumsum(weighted, 2) + _owner_key(tf.gather(owner, line))[:, None]
    nearest = tf.reshape(tf.searchsorted(keys, tf.reshape(phrases, [-1])), tf.shape(phrases))
    fits = (ends == within) & (tf.gather(line, within) == line[:, None])
    none = tf.size(forms)
    is_found = fits & (tf.gather(keys, nearest) == phrases)
    best = tf.reduce_min(tf.where(is_found, tf.gather(order, nearest), none), 0)

    size = _without_overlaps(best < none)
    chosen = tf.gather(best, tf.maximum(size - 1, 0), batch_dims=1)
    return tf.gather(tf.concat([entry_of, [0]], 0), chosen), chosen >= 2 * count, size


def _codes(words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Of each word as it is written, and in any case. The two never agree."""
    words = tf.strings.strip(replace(words, "’", "'"))
    spellings = "=" + words, tf_text.case_fold_utf8(words)
    exact, folded = (tf.strings.to_hash_bucket_fast(x, _CODES) for x in spellings)
    return exact, folded


def _owner_key(owner: tf.Tensor) -> tf.Tensor:
    return tf.strings.to_hash_bucket_fast(tf.as_string(owner), 1 << 60)


def _without_overlaps(is_match: tf.Tensor) -> tf.Tensor:
    """[W, sizes] to the size of the match at each word. The longer wins, then the earlier."""
    start, size = tf.unstack(tf.cast(tf.where(is_match), tf.int32), 2, axis=1)
    rank = size * tf.shape(is_match)[0] - start + tf.shape(is_match)[0]  # Positive, and distinct.
    covered = tf.ragged.range(start, start + size + 1, row_splits_dtype=tf.int32)
    word, candidate = covered.flat_values, ragged.rows_of(covered)

    def most(values: tf.Tensor) -> tf.Tensor:
        """For each match, the largest value among the matches that share a word with it."""
        at_word = tf.math.unsorted_segment_max(
            tf.gather(values, candidate), word, tf.shape(is_match)[0]
        )
        return tf.math.unsorted_segment_max(tf.gather(at_word, word), candidate, tf.size(start))

    def settle(is_open: tf.Tensor, has_won: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        has_won |= is_open & (most(tf.where(is_open, rank, 0)) == rank)
        return is_open & (most(tf.cast(has_won, tf.int32)) == 0), has_won

    loop, shape = (start >= 0, start < 0), tf.TensorShape([None])
    _, has_won = tf.while_loop(
        lambda is_open, _: tf.reduce_any(is_open), settle, loop, (shape,) * 2
    )
    return tf.scatter_nd(start[:, None], tf.where(has_won, size + 1, 0), tf.shape(is_match)[:1])


def are_placed(terms: tf.Tensor, translations: tf.Tensor) -> tf.Tensor:
    """Whether each marked term stands in its translation, in any inflection unless it is exact."""
    is_exact = match(terms, f".*{EXACT}")
    words = tf.strings.strip(_only_words(terms))
    # An ending may give way to another; that of a noun with a capital hardly does.
    stems = replace(words, r"(^| )(\p{Ll}\pL{3,}?)(?:e[nrsm]|[ie]r)( |$)", r"\1\2\3")
    stems = replace(_plain(stems), r"(\pL{3})(?:ai?l|u[ms]|[aeioxfаеиоыья]|[иыо]й)( |$)", r"\1\2")
    is_short = match(words, r"\pL{1,3}")
    stems = tf.where(
        is_short, replace(stems, "^(.+)$", _SHORT_STEM), replace(stems, " ", r"\\pL* ")
    )
    patterns = ".*" + tf.where(is_exact, r"\PL" + words + r"s?\PL", stems) + ".*"
    texts = _only_words(translations)
    pairs = " " + tf.where(is_exact, texts, _plain(texts)) + " ", patterns
    is_placed = tf.map_fn(lambda pair: match(*pair), pairs, fn_output_signature=tf.bool)
    return tf.reshape(is_placed, [-1]) | (words == "")


def _only_words(text: tf.Tensor) -> tf.Tensor:
    """Nothing is left that a pattern would take for syntax."""
    spaced = replace(text, r"[\p{Han}\p{Hiragana}\p{Katakana}]", r" \0 ")
    return replace(spaced, r"[^\pL\pM\pN]+", " ")


def _plain(text: tf.Tensor) -> tf.Tensor:
    """Without case and accents: Haus is in Häuser."""
    return replace(tf_text.normalize_utf8(tf_text.case_fold_utf8(text), "NFD"), r"\pM", "")
