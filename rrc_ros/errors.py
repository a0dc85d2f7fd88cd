"""The errors that a user can mend."""


class RrcError(Exception):
    """A failure whose message names the cause and the remedy, and needs no traceback."""


class InputError(RrcError, ValueError):
    """A file, option or message that cannot be used as it is."""
