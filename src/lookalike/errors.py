"""The errors that a user can cause. Each message is one line that names the cause."""


class LookalikeError(Exception):
    """Base of every error that a user can cause."""


class ArgumentError(LookalikeError, ValueError):
    """An argument cannot be used: bad weights, a region outside the picture, an unknown method."""


class PictureError(LookalikeError):
    """A picture is missing, damaged, too large, or has too little detail for the job."""

    def __init__(self, reason: str, path: object = None) -> None:
        super().__init__(reason if path is None else f"{path}: {reason}")
        self.reason = reason


class VocabularyError(LookalikeError):
    """A vocabulary cannot be read, does not fit the method, or cannot be trained from the pictures given."""


class MethodError(LookalikeError):
    """A method gave rows of the wrong shape, or numbers that are not finite."""


class UnavailableError(LookalikeError):
    """An optional extra, a plug-in, a model or a cluster is not there."""


class StoreError(LookalikeError):
    """An index is missing, empty, damaged, read-only, from a newer release, or made with other settings."""


class IndexBusyError(StoreError):
    """Another writer is changing the index."""
