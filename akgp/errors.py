"""Failures that a user can act on. The command line prints them as one message, with no traceback."""


class AkgpError(Exception):
    """Base of every expected failure. The message names the cause and the remedy."""


class InputError(AkgpError):
    """A file, setting or argument is wrong. Trying again cannot help."""


class UnavailableError(AkgpError):
    """A database, disk, model hub or server failed. Trying again later may help."""
