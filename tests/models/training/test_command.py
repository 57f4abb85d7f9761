import json
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest

from freezing import ROOT
from models.errors import TrainingError
from models.training.converters.command import Command

PYTHON = f'"{sys.executable}" -I -S'
# It starts a child, and both hold the pipe at {source} open for as long as they live.
HANG = """
import subprocess, sys, time
pipe = open(sys.argv[1], "w")
child = "import time; print(flush=True); time.sleep(60)"
subprocess.Popen([sys.executable, "-c", child], stdout=pipe)
time.sleep(60)
"""


@pytest.fixture
def script(tmp_path):
    def template(code, arguments="{source} {output}"):
        (tmp_path / "my tool.py").write_text(code)
        return f'{PYTHON} "{tmp_path / "my tool.py"}" {arguments}'

    return template


def test_paths_and_the_template_stay_text(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "import json, sys; json.dump(sys.argv[1:-1], open(sys.argv[-1], 'w'))"
    arguments = r"""--in={source} {target} C:\new\tool "\\lab\a b\" '{"k": 1}' $HOME #1 {output}"""
    source, target = Path("it's $HOME; {target} \\1 声.wav"), Path("-r `id`.wav")
    command = Command(script(code, arguments))
    command(source, target, Path("-out"))
    assert command.takes_target
    assert json.loads(Path("-out").read_text()) == [
        *(f"--in={source.absolute()}", str(target.absolute())),
        *(r"C:\new\tool", "\\\\lab\\a b\\", '{"k": 1}', "$HOME", "#1"),
    ]


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("", "lacks {source}"),
        (PYTHON + " {source} {out}", "lacks {output}"),
        (PYTHON + " {source} {Target} {output}", "Write {target}"),
        (PYTHON + " {source} > {output}", "no shell"),
        (PYTHON + " it's {source} {output}", "isn't closed"),
        ("no-such-converter {source} {output}", "no-such-converter, which is no program"),
    ],
)
def test_a_bad_template_is_refused_at_once(template, message):
    with pytest.raises(TrainingError, match=message):
        Command(template)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("raise MemoryError('on the card')", "status 1.*MemoryError: on the card"),
        ("print('saved elsewhere')", "wrote nothing.*saved elsewhere"),
        ("import sys; open(sys.argv[2], 'w')", "an empty file"),
        ("input('Overwrite?')", "EOFError"),
    ],
)
def test_a_failure_gives_its_cause(script, tmp_path, code, message):
    with pytest.raises(TrainingError, match=message):
        Command(script(code))(tmp_path / "in", None, tmp_path / "out")


def test_a_hang_is_ended(script, tmp_path):
    with pytest.raises(TrainingError, match=r"still running after 0\.1 s"):
        Command(script("import time; time.sleep(60)"), 0.1)(tmp_path / "in", None, tmp_path / "out")


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a named pipe.")
def test_a_kill_leaves_neither_the_converter_nor_its_child(script, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    code = (
        "import sys; from pathlib import Path; "
        "from models.training.converters.command import Command; "
        "Command(sys.argv[1])(Path(sys.argv[2]), None, Path('unused'))"
    )
    arguments = [sys.executable, "-c", code, script(HANG), tmp_path / "pipe"]
    with subprocess.Popen(arguments, cwd=ROOT) as trident, (tmp_path / "pipe").open() as pipe:
        assert pipe.readline() == "\n"
        trident.kill()
        assert select.select([pipe], [], [], 30)[0] and pipe.read() == ""
