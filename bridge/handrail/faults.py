"""Faults of the environment, as opposed to bugs."""


class Fault(Exception):
    """Something that the person can mend. Its message says what and how, and it is shown without a traceback."""
