"""The errors that users see as a plain message, without a traceback."""


class InputError(ValueError):
    """Input that can't be used. The message names the file or value, the cause and the fix."""


class TooLittleData(InputError):
    """Valid input that is too small to say anything. A branch that meets it is skipped."""


class MachineFault(Exception):
    """A want of memory, disk or file handles. It fails the job, and is never a file's fault."""

    def __str__(self) -> str:
        return (
            f"The machine failed while a file was read ({self.args[0]}). Raise that limit, or use "
            "fewer cores, and run again."
        )
