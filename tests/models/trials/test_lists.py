from dataclasses import replace

import pytest

from models.trials.lists import Entry, merge_speakers, read_cohort, read_list
from models.trials.rows import ListError, read_rows

CLEAN = """path,speaker,role,condition,method,imitated
a/1.wav,Zoë,reference,genuine,,
b/1.wav,007,reference,genuine,,
b/2.wav,007,probe,converted,FreeVC,Zoë
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "list.csv").write_bytes(text.encode(encoding))
        return tmp_path / "list.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,,,,\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",,\n", "\n"),
        CLEAN.replace("path,speaker,role", "Path,SPEAKER,Role").replace("probe,con", "PROBE,Con"),
        CLEAN.replace("FreeVC,Zoë", "FreeVC,ZOE\u0308"),
        'Voices, "spring" batch\n\n' + CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN + CLEAN.splitlines()[0],
        CLEAN.replace("imitated", "imitated,note").replace("FreeVC,Zoë", 'FreeVC,Zoë,"two\nlines"'),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(saved, tmp_path, text):
    assert [replace(entry, line=0) for entry in read_list(saved(text))] == [
        Entry(tmp_path / "a/1.wav", "Zoë", "reference", "genuine"),
        Entry(tmp_path / "b/1.wav", "007", "reference", "genuine"),
        Entry(tmp_path / "b/2.wav", "007", "probe", "converted", "FreeVC", "Zoë"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column called 'path' or 'speaker' or 'role'"),
        (CLEAN.replace("speaker", "name"), "no column called 'speaker'\\."),
        (CLEAN.replace("method", "Role"), "line 1: two columns are called 'role'"),
        ("Title\n\n" + CLEAN.replace("probe", "test"), "line 6: the role is 'test'"),
        (CLEAN + "c/1.wav,c,cohort.", "line 5: the role is 'cohort.'"),
        (CLEAN.replace("b/1.wav,007", "b/1.wav,"), "line 3: the speaker is empty"),
        (CLEAN.replace("FreeVC", "Free,VC"), "line 4: there are more cells than the header's 6"),
        (CLEAN.replace("a/1.wav,", 'a/1.wav,"'), "line 2: a cell runs over several lines"),
        (
            CLEAN.replace("imitated", "imitated,note").replace(",,\nb/2", ',,,"loud\nb/2'),
            "line 3: a cell runs over several lines",
        ),
        (CLEAN + "b\\2.wav,007,probe", "line 5: .* is already a probe on line 4"),
        (CLEAN.replace("probe", "reference"), "no row whose role is 'probe'"),
    ],
)
def test_a_faulty_list_names_the_line_and_the_cause(saved, text, message):
    with pytest.raises(ListError, match=f"list.csv.*{message}"):
        read_list(saved(text))


def test_utf_16_is_read_and_a_code_page_is_refused_with_the_way_out(saved):
    assert read_list(saved(CLEAN, "utf-16")) == read_list(saved(CLEAN))
    with pytest.raises(ListError, match="Save it as 'CSV UTF-8'"):
        read_list(saved(CLEAN, "cp1252"))


def test_a_cohort_is_the_catalogue_rows_with_that_role(saved):
    cohort = read_cohort(saved("path,role,speaker,language\nn.wav,noise,,\nc.mp3,cohort,c,FI\n"))
    assert [entry.speaker for entry in cohort] == ["c"]


@pytest.mark.parametrize("role", ["cohort.", "train.", "chort"])
def test_a_mistyped_role_in_a_cohort_is_named_and_not_dropped(saved, role):
    with pytest.raises(ListError, match=f"line 3: the role is '{role}'.* one of .*cohort, train"):
        read_cohort(saved(f"path,role,speaker\na.mp3,Cohort,a\nb.mp3,{role},b\n"))


def test_two_labels_of_one_person_become_one(saved):
    entries = read_list(saved(CLEAN))
    (merged,) = merge_speakers([entries], [("007", "Zoë")])
    assert [(e.speaker, e.imitated) for e in merged] == [("007", ""), ("007", ""), ("007", "007")]
    with pytest.raises(ListError, match="No list has a speaker called '008'"):
        merge_speakers([entries], [("008", "Zoë")])


def test_roles_may_be_left_out_altogether_but_not_in_part(saved):
    for text in ("Path;Speaker;Gender\na;A;F\nb;B;Man", "path,speaker,sex,role\na,A,female\nb,B,m"):
        entries = read_list(saved(text), needs_roles=False)
        assert [(e.role, e.sex) for e in entries] == [("", "female"), ("", "male")]
    with pytest.raises(ListError, match="line 4: the role is empty"):
        read_list(saved(CLEAN.replace("probe", "")), needs_roles=False)


def test_an_open_quote_cannot_swallow_rows_that_have_no_role(saved):
    with pytest.raises(ListError, match="line 2: a cell runs over several lines"):
        read_list(saved('path,speaker,note\na.wav,A,"loud\nb.wav,B\n'), needs_roles=False)


def test_any_table_can_be_read_by_its_own_columns(saved):
    rows = read_rows(saved("Noises\nFile;Kind;Note\n a ;hum;x\n"), ["file"], ["kind", "seconds"])
    assert list(rows) == [(3, {"file": "a", "kind": "hum", "seconds": ""})]
