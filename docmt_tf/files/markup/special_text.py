"""Text of which a reader knows more than its letters.

These are strings and not tags, so a paragraph has the same tags whatever its translation says.
"""


class Kept(str):
    """No language, such as a name. The model reads a stand-in for it."""

    __slots__ = ()


class Initial(str):
    """A drop cap, which holds one letter even where that letter was a whole word."""

    __slots__ = ()
