"""The errors that a store raises for faults that the user can mend."""


class StoreError(Exception):
    """A store cannot be reached, opened or written. The message names the cause and the fix."""


class BusyError(StoreError):
    """Another command is writing to the workspace."""


class RefusedError(StoreError):
    """The server is running, and would refuse the same request again."""
