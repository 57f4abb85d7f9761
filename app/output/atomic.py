"""Writing a file that appears whole or not at all.

The content goes to a temporary file first, which the system deletes if the program is killed. Only
the final copy into place can leave a draft behind, which the next output to that folder deletes.
"""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from database.files import private
from database.files.chunks import read_chunks, sha256_of
from database.files.drafts import replacing_output, sweep_drafts

# The bytes, whole or in chunks, or a function that writes them to an open file.
Content: TypeAlias = bytes | Iterable[bytes] | Callable[[BinaryIO], None]


class PendingFile:
    """A complete output in a temporary file, so that it can be logged before it appears."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._path = file, path
        file.seek(0)
        self.sha256 = sha256_of(file)

    def publish(self, replace: bool) -> None:
        """Raises `FileExistsError` if the name is taken, unless it may `replace` that file."""
        self._file.seek(0)
        with ExitStack() as on_failure:
            with replacing_output(self._path) as draft:
                private.write(draft, read_chunks(self._file))
                if not replace:  # claim the name, because the rename would overwrite
                    private.create(self._path).close()
                    on_failure.callback(private.delete, self._path)
            on_failure.pop_all()


@contextmanager
def pending_file(content: Content, path: Path) -> Iterator[PendingFile]:
    """Hold the content in a temporary file beside `path`. Raises `OSError`."""
    sweep_drafts(path.parent)
    with tempfile.TemporaryFile(dir=path.parent) as file:
        if callable(content):
            content(file)
        else:
            file.writelines([content] if isinstance(content, bytes) else content)
        file.flush()
        private.flush(file.fileno())  # so that a full disk shows before the file is logged
        yield PendingFile(file, path)
