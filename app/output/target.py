"""Where an output may go, and which file it may replace."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from app.errors import CaseworkError
from app.names import printable
from app.output.atomic import Content, pending_file
from database.files.evidence import Evidence


@dataclass(frozen=True)
class Target:
    path: Path
    workspace: Path  # its folder, in which no output may lie
    earlier: str  # what it may replace unasked, as in "an earlier, unedited report"
    is_earlier: Callable[[Path], bool]
    overwrite: bool = False  # the analyst has asked to replace whatever file is there

    def check(self) -> bool:
        """Raise `CaseworkError` if it may not be written. Returns whether it replaces a file."""
        path, shown = self.path, printable(str(self.path))
        with self._explained():
            if not path.parent.is_dir():
                raise CaseworkError(
                    f"{shown} can't be written: there is no folder {printable(str(path.parent))}. "
                    "Create it, or choose another."
                )
            check_outside(self.workspace, path)
            try:
                path.lstat()
            except FileNotFoundError:
                return False
            if path.is_symlink() or not path.is_file():
                raise CaseworkError(
                    f"{shown} already exists, and is a link, folder or device. Choose another name."
                )
            if not (self.overwrite or self.is_earlier(path)):
                raise FileExistsError
        return True

    def check_early(self) -> None:
        """Like `check`, and try the folder too, so that long work doesn't end in a refusal."""
        self.check()
        with self._explained(), pending_file(b"", self.path):
            pass

    def write(
        self,
        content: Content,
        announce: Callable[[str], object] = lambda sha256: None,
        withdraw: Callable[[str], object] = lambda sha256: None,
    ) -> str:
        """Returns the file's SHA-256. If this fails or is cancelled, the path is as it was.

        `announce` runs just before the file appears, and may raise. So a kill may leave a log entry
        without a file, but never the reverse. `withdraw` runs if the file then can't appear.
        """
        self.check()
        with self._explained(), pending_file(content, self.path) as pending:
            replaces = self.check()  # another program may have saved there meanwhile
            announce(pending.sha256)
            try:
                pending.publish(replaces)
            except OSError:
                withdraw(pending.sha256)
                raise
        return pending.sha256

    @contextmanager
    def _explained(self) -> Iterator[None]:
        shown = printable(str(self.path))
        try:
            yield
        except FileExistsError:
            raise CaseworkError(
                f"{shown} already exists, and isn't {self.earlier}. "
                "Choose another name, or give the command --overwrite."
            ) from None
        except OSError as error:
            raise CaseworkError(
                f"{shown} can't be written: {error.strerror}. Check the free space and the "
                "folder's permissions, close the file if it is open, or choose another place."
            ) from error


def check_outside(workspace: Path, path: Path) -> None:
    """Refuse a path in the workspace, where neither erasure nor encryption would reach it."""
    workspace, folder = workspace.expanduser(), path.parent.resolve()
    above = (folder, *folder.parents)
    if Evidence(workspace).holds(path) or any(same_file(workspace, each) for each in above):
        raise CaseworkError(
            f"{printable(str(path))} lies in the workspace. Choose a folder outside it."
        )


def same_file(first: Path, second: Path) -> bool:
    with suppress(OSError):
        return first.samefile(second)
    return False
