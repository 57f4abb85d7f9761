"""What is written when Trident itself fails: where in the code, and nothing of the casework."""

import sys
import threading
from pathlib import PurePath

from app.version import VERSION


def describe(error: BaseException) -> str:
    """A traceback without the errors' messages, which may quote a name, or the user's folders."""
    import traceback  # every command imports this module, and few need that one

    lines = [f"A fault in Trident {VERSION}. Please report it, with these lines."]
    seen: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in seen:
        lines.append(f"{'after ' if seen else ''}{type(link).__qualname__}")
        for frame in traceback.extract_tb(link.__traceback__):
            module = "/".join(PurePath(frame.filename).parts[-2:])
            lines.append(f"  {module}:{frame.lineno} in {frame.name}")
        seen.append(link)
        link = link.__cause__ or link.__context__
    return "\n".join(lines)


def hide_casework_in_crashes() -> None:
    """Keep casework out of this process's crashes: no error messages, and no core dump."""
    sys.excepthook = lambda kind, error, trace: _say(error)
    sys.unraisablehook = lambda fault: _say(fault.exc_value)
    threading.excepthook = lambda fault: _say(fault.exc_value)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _say(error: BaseException | None) -> None:
    if error is not None and sys.stderr and not isinstance(error, SystemExit | KeyboardInterrupt):
        print(describe(error), file=sys.stderr)
