"""Read a file that the user names on the command line, in or outside a repository."""

from pathlib import Path

from gate.errors import InputError
from gate.suite import limits


def read_local(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.", file=str(path)) from error
    if len(data) > limits.FILE_BYTES:
        size = limits.FILE_BYTES // limits.MEGABYTE
        raise InputError(f"It is larger than {size} MB.", file=str(path), mend="Split it.")
    return data
