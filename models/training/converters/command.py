"""A lab's own converter: a program that is started for each file, without a shell."""

import difflib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from models.errors import TrainingError
from models.units import Seconds

TIMEOUT_S = 600

_NAMES = ("source", "target", "output")
_PLACEHOLDER = re.compile(r"\{(source|target|output)\}")
_SHELL_SIGNS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
_LAST_BYTES, _LAST_LINES = 1000, 3  # of what a failed program printed
_POLL_S = 0.02


class Command:
    """Quotes in the template group words. Everything else is text, a backslash too."""

    def __init__(self, template: str, timeout_s: Seconds = TIMEOUT_S) -> None:
        self.arguments = _split(template)
        self.takes_target = any("{target}" in argument for argument in self.arguments)
        self._program = _find(self.arguments[0])
        self._timeout_s, self._stop = timeout_s, threading.Event()

    def __call__(self, source: Path, target: Path | None, output: Path) -> None:
        if self.takes_target and target is None:
            raise TrainingError("The command has {target}, but there is no target to give it.")
        # An absolute path has no leading dash, which a program would take for an option.
        files = zip(_NAMES, (source, target, output), strict=True)
        paths = {name: str(path.absolute()) for name, path in files if path}
        filled = [_PLACEHOLDER.sub(lambda m: paths[m[1]], word) for word in self.arguments[1:]]
        with tempfile.TemporaryFile() as log:
            if fault := self._run([self._program, *filled], log) or _missing(output):
                raise TrainingError(f"The converter {fault}.{_last_words(log)}")

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Within this block, the calls that other threads are making end at once."""
        self._stop.set()
        try:
            yield
        finally:
            self._stop.clear()

    def _run(self, arguments: list[str], log: IO[bytes]) -> str | None:
        """What went wrong, if anything did."""
        deadline = time.monotonic() + self._timeout_s
        try:
            with _running(arguments, log) as process:
                while (status := process.poll()) is None:
                    if self._stop.wait(_POLL_S):
                        return "was stopped"
                    if time.monotonic() > deadline:
                        return f"was still running after {self._timeout_s:g} s (see --timeout)"
        except OSError as error:
            return f"can't be started: {error.strerror}. Put a script's interpreter before it"
        if status < 0:
            return f"was killed by signal {-status}"
        return f"ended with status {status}" if status else None


@contextmanager
def _running(arguments: list[str], log: IO[bytes]) -> Iterator[subprocess.Popen[bytes]]:
    """Start a program. It and all that it started are killed when the block ends.

    A guard process does that once its input closes, which also happens if Trident is killed.
    """
    nothing = subprocess.DEVNULL
    if sys.platform == "win32":
        with subprocess.Popen(arguments, stdin=nothing, stdout=log, stderr=log) as process:
            kill = f"subprocess.run('taskkill /T /F /PID {process.pid}', capture_output=True)"
            with _guard(f"import subprocess; {kill}"):
                yield process
    else:
        with _guard("import os; os.killpg(0, 9)") as guard:
            process = subprocess.Popen(
                arguments, stdin=nothing, stdout=log, stderr=log, process_group=guard.pid
            )
            try:
                yield process
            finally:
                process.kill()
                process.wait()


def _guard(kill: str) -> subprocess.Popen[bytes]:
    """A process that leads a new process group, and runs `kill` when its input closes."""
    code = f"import sys; sys.stdin.buffer.read(); {kill}"
    group = None if sys.platform == "win32" else 0
    arguments = [sys.executable, "-I", "-S", "-c", code]
    return subprocess.Popen(arguments, stdin=subprocess.PIPE, process_group=group)


def _split(template: str) -> list[str]:
    lexer = shlex.shlex(template, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        words = list(lexer)
    except ValueError:
        raise TrainingError(
            "The command has a quote that isn't closed. Put double quotes around a path that "
            "holds an apostrophe."
        ) from None
    if signs := _SHELL_SIGNS.intersection(words):
        raise TrainingError(
            f"The command holds {min(signs)}, but no shell runs it. Put its steps in a script."
        )
    for name in re.findall(r"\{([\w ]+)\}", template):
        meant = difflib.get_close_matches(name.lower(), _NAMES, cutoff=0.8)
        if meant and name not in _NAMES:
            raise TrainingError(f"The command holds {{{name}}}. Write {{{meant[0]}}}.")
    for needed in ("{source}", "{output}"):
        if not any(needed in word for word in words[1:]):
            raise TrainingError(
                f"The command lacks {needed}. Write it like 'TOOL {{source}} {{target}} "
                "{output}', where {target} is optional."
            )
    return [os.path.expanduser(w) if w.startswith("~/") else w for w in words]  # noqa: PTH111


def _find(program: str) -> str:
    found = shutil.which(program)
    if not found:
        raise TrainingError(
            f"The command starts with {program}, which is no program that can be run from here. "
            "Give its whole path, in quotes if it has spaces, and a script's interpreter before it."
        )
    if found.lower().endswith((".bat", ".cmd")):
        raise TrainingError(f"{found} needs a shell. Name the program that it starts instead.")
    return found


def _missing(output: Path) -> str | None:
    if not output.is_file():
        return "wrote nothing at {output}"
    return None if output.stat().st_size else "wrote an empty file"


def _last_words(log: IO[bytes]) -> str:
    log.seek(max(log.seek(0, os.SEEK_END) - _LAST_BYTES, 0))
    lines = [line.strip() for line in log.read().decode(errors="replace").splitlines()]
    last = " / ".join([line for line in lines if line][-_LAST_LINES:])
    return f" It printed: {''.join(filter(str.isprintable, last))}" if last else ""
