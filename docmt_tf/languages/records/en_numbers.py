"""English numbers, years and times of day, in words."""

from docmt_tf.languages.record import NumberWords

_UNIT = "one|two|three|four|five|six|seven|eight|nine"
_TEEN = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TEN = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_ORDINAL = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth"

_TWO_DIGITS = rf"(?:(?:{_TEN})[-‐‑ ](?:{_UNIT})|{_TEN}|{_TEEN})"
_SMALL = rf"(?:{_TWO_DIGITS}|{_UNIT})"
_HUNDREDS = rf"(?:{_SMALL}|a) hundred(?:(?: and)? {_SMALL})?"
_THOUSANDS = rf"(?:{_HUNDREDS}|{_SMALL}|a) thousand(?:(?:,| and)? {_HUNDREDS}|(?: and)? {_SMALL})?"
_YEAR = rf"((?:six|seven|eigh|nine)teen|twenty) ({_TWO_DIGITS})"
_MINUTES = r"(?:half[- ]past|(?:a )?quarter[- ](?:past|to)) "
_TIME = rf"{_MINUTES}(?:{_UNIT}|ten|eleven|twelve)"
_TO_THE_HOUR = ".*[- ]to .*"

NUMBER_WORDS = NumberWords(
    phrase=rf"(?i)\b(?:{_TIME}|{_YEAR}|(?:{_TEN})[-‐‑](?:{_ORDINAL})"
    rf"|{_THOUSANDS}|{_HUNDREDS}|{_SMALL})\b",
    stays=r"(?i)\w+(?: hundred)?(?: thousand)?",
    values=(
        ("a", 1),
        *((word, value) for value, word in enumerate(f"{_UNIT}|{_TEEN}".split("|"), 1)),
        *((word, value) for value, word in enumerate(_ORDINAL.split("|"), 1)),
        *((word, 10 * value) for value, word in enumerate(_TEN.split("|"), 2)),
    ),
    hundred="hundred",
    thousand="thousand",
    rewordings=((_MINUTES, ""), (f"^{_YEAR}$", r"\1 hundred \2")),
    endings=(
        (".*first", "st"),
        (".*second", "nd"),
        (".*third", "rd"),
        (".*th", "th"),
        (".*quarter.past .*", ":15"),
        ("half.*", ":30"),
        (_TO_THE_HOUR, ":45"),
    ),
    names_next_hour=_TO_THE_HOUR,
)
