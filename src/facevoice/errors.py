"""The errors that users see as a plain message, without a traceback."""


class InputError(ValueError):
    """Input that can't be used. The message names the file or value, the cause and the fix."""


class TooLittleData(InputError):
    """Valid input that is too small to say anything. A branch that meets it is skipped."""
