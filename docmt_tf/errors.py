"""The one exception that reaches users as a message instead of a traceback."""


class UserError(ValueError):
    """A mistake in a flag, a file or a model; the message names it and says what to do."""
