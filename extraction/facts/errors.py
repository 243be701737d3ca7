"""Failures of a reader as a whole, and of one request."""

from rulebase.errors import InputError


class ReaderUnavailable(InputError):
    """The model cannot be loaded or reached, or is not the pinned one. The message says what to do."""


class NoAnswer(Exception):
    """The message names the kind of failure only: a server's own words may repeat the patient's."""
