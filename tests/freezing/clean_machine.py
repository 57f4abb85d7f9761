"""Runs the frozen programs as on an analyst's machine, from a read-only folder with an odd name."""

import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import contextmanager
from pathlib import Path

PATIENCE_S = 900


class CleanMachine:
    def __init__(self, built, root):
        self.folder = root / "Trïdent 証拠 (read only)"
        self.home = root / "home of Zoë"
        shutil.copytree(built, self.folder, symlinks=True)
        (self.home / "tmp").mkdir(parents=True)

    def command(self, program, arguments, display=None):
        """For `subprocess`. There is no search path, no locale and no variable of Python's."""
        variables = dict.fromkeys(("HOME", "USERPROFILE"), str(self.home))
        variables |= dict.fromkeys(("TMPDIR", "TEMP"), str(self.home / "tmp"))
        always_on_windows = {"SYSTEMROOT", "USERNAME"} & set(os.environ)
        variables |= {name: os.environ[name] for name in always_on_windows}
        variables |= {"PATH": "", **({"DISPLAY": display} if display else {})}
        start = [*self._confinement(), self.folder / program, *arguments]
        return {"args": list(map(str, start)), "env": variables, "cwd": self.home}

    def run(self, *arguments, status=0):
        done = subprocess.run(
            **self.command("trident", arguments),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_S,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "A fault in Trident" not in done.stderr
        return done

    @contextmanager
    def read_only(self):
        if sys.platform == "linux":  # by its mount, since root ignores permissions
            yield
            return
        if sys.platform == "win32":
            lock = ["icacls", self.folder, "/deny", "*S-1-1-0:(OI)(CI)(WD,AD)"]
            unlock = ["icacls", self.folder, "/remove:d", "*S-1-1-0"]
        else:
            lock, unlock = (["chmod", "-R", mode, self.folder] for mode in ("a-w", "u+w"))
        subprocess.run(lock, check=True)
        try:
            yield
        finally:
            subprocess.run(unlock, check=True)

    def _confinement(self):
        """On Linux: an ordinary user, no network, and no program or checkout in sight."""
        if sys.platform != "linux":
            return []
        bwrap = shutil.which("bwrap")
        assert bwrap, "The smoke test needs bubblewrap."
        libraries = sysconfig.get_config_var("MULTIARCH")
        shown = [f"/usr/lib/{libraries}", f"/lib/{libraries}", "/lib64", "/etc/ld.so.cache"]
        shown += ["/etc/fonts", "/usr/share/fonts", "/usr/share/X11", "/tmp/.X11-unix", "/sys"]
        shown += map(str, Path("/lib").glob("ld-linux*"))
        return [
            *(bwrap, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"),
            *("--uid", "1000", "--gid", "1000", "--dev", "/dev", "--proc", "/proc"),
            *(part for path in shown for part in ("--ro-bind-try", path, path)),
            *("--ro-bind", self.folder, self.folder, "--bind", self.home, self.home),
        ]
