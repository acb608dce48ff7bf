"""The one exception that reaches users as a message instead of a traceback."""


class UserError(ValueError):
    """A mistake in a flag, a file or a model; the message names it and says what to do."""


def root_cause(error: BaseException) -> BaseException:
    """The first of the errors that libraries have wrapped in each other."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
