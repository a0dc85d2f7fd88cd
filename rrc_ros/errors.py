"""The errors that a user can mend."""


class RrcError(Exception):
    """A failure whose message names the cause and the remedy, and needs no traceback."""


class InputError(RrcError, ValueError):
    """A file, option or message that cannot be used as it is."""


class UnknownFeature(InputError, KeyError):
    """A name that is none of the scene's features."""

    __str__ = Exception.__str__  # That of a `KeyError` would put the message in quotes.


class UnknownFrame(InputError):
    """A pose in a frame that is neither the base, a link nor an object."""


class Unreachable(InputError):
    """A pose or joint angles that the arm cannot take."""
