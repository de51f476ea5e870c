import errno
from collections.abc import Iterator
from contextlib import contextmanager

_REMEDIES = {
    errno.ENOSPC: "Free some disk space, and run again.",
    errno.EFBIG: "Free some disk space, and run again.",
    errno.EROFS: "Choose a folder that you can write to.",
    errno.EACCES: "Check its permissions.",
}


class BalighError(Exception):
    """A fault that the user can mend. The message is one line, with the cause and the remedy."""


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise BalighError(
            f"{where}{error.strerror or error}. {_REMEDIES.get(error.errno or 0, 'Check the path.')}"
        ) from error
