from benchmarks.scenes.casework import run
from benchmarks.scenes.catalogue import Call, Round


def test_leads_are_counted_by_who_really_called(workspace, demo):
    a, b = (demo / f"calls/synthetic-{name}.opus" for name in "ab")
    clips = {name: sorted(demo.glob(f"references/synthetic-{name}-[12]*")) for name in "ab"}
    rows = run(
        workspace,
        [
            Round("right", {"A": clips["a"]}, [Call(a, "A"), Call(b, "B")]),
            Round("mislabelled", {"A": clips["b"]}, [Call(a, "A"), Call(b, "B")]),
        ],
    )
    assert (rows["right"].true, rows["right"].false) == ([True], [False])
    assert (rows["mislabelled"].true, rows["mislabelled"].false) == ([False], [True])
