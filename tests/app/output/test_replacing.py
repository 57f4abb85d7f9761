"""A command replaces only its own earlier output for the same case, unless it is told to."""

import pytest
from matplotlib.figure import Figure

from app.errors import CaseworkError
from app.identify import SearchOptions, identify
from app.output.plots import Plots

COMMANDS = {
    "out.pdf": ["report"],
    "out.csv": ["export"],
    "out.json": ["export"],
    "out.tridentcase": ["bundle", "export"],
}


@pytest.fixture
def save(run, enrolled, demo, monkeypatch):
    for case in ("One", "Two"):
        identify(enrolled, demo / "calls/synthetic-a.opus", SearchOptions(case=case))
    # Laying pages out takes seconds, and the pages don't matter here.
    monkeypatch.setattr("app.report.render", lambda told, job: f"%PDF {told.written_at}".encode())
    return lambda case, path, *flags: run(*COMMANDS[path.name], case, "-o", path, *flags)


@pytest.mark.parametrize("name", COMMANDS)
def test_only_the_cases_own_unedited_output_is_replaced_unasked(save, tmp_path, name):
    path = tmp_path / name

    def refused(case):
        before = path.read_bytes()
        result = save(case, path)
        said = "already exists" in result.stderr and "--overwrite" in result.stderr
        return (result.exit_code, said, path.read_bytes()) == (1, True, before)

    assert save("One", path).exit_code == save(" One ", path).exit_code == 0
    assert refused("Two")
    assert save("Two", path, "--overwrite").exit_code == 0
    assert refused("One")
    path.write_bytes(path.read_bytes() + b"\n")
    assert refused("Two")


@pytest.mark.parametrize("name", COMMANDS)
def test_nothing_is_written_in_the_workspace_even_when_told(
    save, enrolled, tmp_path, snapshot, name
):
    (tmp_path / "door").symlink_to(enrolled.folder)
    (tmp_path / name).symlink_to(enrolled.folder / "trident.db")
    before = snapshot(enrolled.folder)
    for folder in (enrolled.folder, enrolled.folder / "evidence/..", tmp_path / "door/evidence"):
        assert "lies in the workspace" in save("One", folder / name, "--overwrite").stderr
    assert "is a link" in save("One", tmp_path / name, "--overwrite").stderr
    assert snapshot(enrolled.folder) == before


def test_a_bundle_does_not_replace_the_same_cases_report(save, run, tmp_path):
    save("One", tmp_path / "out.pdf")
    assert "already exists" in run("bundle", "export", "One", "-o", tmp_path / "out.pdf").stderr


def test_the_measuring_commands_refuse_before_they_measure(run, enrolled, tmp_path):
    (tmp_path / "list.csv").write_text("path,speaker\nmissing.wav,A\n")
    for command, name in (("validate", "theirs.pdf"), ("calibrate", "theirs.json")):
        (tmp_path / name).write_text("{}")
        for folder, cause in ((tmp_path, "already exists"), (enrolled.folder, "in the workspace")):
            assert cause in run(command, tmp_path / "list.csv", "-o", folder / name).stderr
        assert (tmp_path / name).read_text() == "{}"


def test_a_plot_replaces_only_a_plot_of_tridents(tmp_path):
    plots = Plots(tmp_path / "plots", tmp_path / "lab", "sweep", overwrite=False)
    for _ in range(2):
        plots.prepare()
        plots.save("length", Figure((1, 1)))
    Figure((1, 1)).savefig(plots.folder / "sweep-length.png")
    with pytest.raises(CaseworkError, match="isn't an earlier plot"):
        plots.prepare()
