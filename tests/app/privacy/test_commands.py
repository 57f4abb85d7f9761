from app.enrol import enrol_archived
from app.gallery.suspects import list_suspects


def names(workspace):
    return [each.name for each in list_suspects(workspace)]


def test_rename_merge_remove_and_erase(run, run_json, enrolled):
    assert run("rename", "A", "Quillfeather").stdout == "A is now called Quillfeather.\n"
    merged = run("merge", "B", "--into", "Quillfeather", typed="y\n")
    assert "unlike each other" in merged.stderr
    assert "3 references" in merged.stdout and "unlike the others: 3 clips" in merged.stdout
    assert "Formerly: B, A." in run("suspects", "Quillfeather").stdout
    run("remove", "Quillfeather", "--yes")
    assert run("suspects", "--removed").stdout == "1  Quillfeather\n"

    declined = run("erase", "Quillfeather", typed="n\n")
    assert (declined.exit_code, "6 recordings" in declined.stdout) == (1, True)
    assert run_json("erase", "Quillfeather", "--dry-run")[1]["erased"] is False
    assert run("erase", "Quillfeather", typed="y\n").stdout.endswith("Erased.\n")
    assert run_json("suspects", "--removed") == (0,)
    assert "No suspect is or was called" in run("erase", "Quillfeather").stderr


def test_what_is_due_is_erased_unless_it_is_held(run, run_json, enrolled):
    for name, until in (("A", "2020-01-01"), ("B", "2020-01-02"), ("C", "2999-01-01")):
        run("retention", name, "--until", until)
    run("hold", "A", "--reason", "Order 17")
    assert [each["due"] for each in run_json("retention")[1:]] == [True, True, False]

    result = run("erase", "--due", "--yes")

    assert (result.exit_code, "Order 17" in result.stderr) == (1, True)
    assert names(enrolled) == ["A", "C"]
    run("hold", "--release", 1)
    assert run("erase", "--due", "--yes").exit_code == 0
    assert names(enrolled) == ["C"]


def test_an_exhibit_needs_a_choice(run, casework):
    enrol_archived(casework, "Caller", [2])
    refused = run("erase", "Caller", "--yes", workspace=casework.folder)
    assert (refused.exit_code, "--exhibits keep" in refused.stderr) == (1, True)
    assert "Caller" in names(casework)
    asked = run("erase", "Caller", workspace=casework.folder, typed="y\ny\n")
    assert "With them, exhibits of the case Other." in asked.stdout
    assert "Caller" not in names(casework)


def test_a_wrong_call_exits_2(run):
    for wrong in ("erase", "erase A --due", "hold --reason x", "retention A --until 1/2/2030"):
        assert run(*wrong.split()).exit_code == 2
