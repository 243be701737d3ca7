from rulebase.errors import InputError


class RefusedError(InputError):
    """An action cannot be done as things stand. The message says why, to the person who tried."""
