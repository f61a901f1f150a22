"""The one exception that means "the input is wrong", as opposed to a fault in pdec."""


class InputError(ValueError):
    """Bad input. The text is a whole message for the user, and the command line exits 2."""
