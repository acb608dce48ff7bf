"""What CLDR calls the days, the months, noon and midnight. Alone, models misread those names."""

from collections.abc import Iterator

from babel import Locale

from docmt_tf.languages.codes import language_tag, locale_of
from docmt_tf.languages.words import capitalise

_AT_NOON = [{"from": 12 * 3600, "before": 13 * 3600}]


def calendar_names(source: str | None, target: str | None) -> dict[str, str]:
    """With a capital, as labels have. A name that is its own abbreviation counts as the name."""
    locales = [locale_of(language_tag(code).replace("-", "_")) for code in (source, target)]
    if None in locales:
        return {}
    pairs = zip(*map(_names, filter(None, locales)), strict=True)
    return {capitalise(a): capitalise(b) for a, b in pairs if a and b}


def _names(locale: Locale) -> Iterator[str]:
    for width in ("abbreviated", "wide"):
        for table in (locale.days, locale.months):
            yield from (name for _, name in sorted(table["stand-alone"][width].items()))
    periods = {**locale.day_periods["format"]["wide"], **locale.day_periods["stand-alone"]["wide"]}
    # German has an hour there, not a point.
    is_noon = locale.day_period_rules.get(None, {}).get("afternoon1") == _AT_NOON
    yield periods.get("noon") or (periods.get("afternoon1", "") if is_noon else "")
    yield periods.get("midnight", "")
