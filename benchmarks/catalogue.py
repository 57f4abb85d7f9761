"""The benchmarks, each a module with `measure(setup: Setup) -> Iterable[Figure]`."""

ROWS = (
    "ranking",
    "cores",
    "long_call",
    "search",
    "opening",
    "case",
    "window",
    "help",
    "suspect_list",
    "workbench",
)

SIZES = {
    "templates": 1_000_000,  # search, opening
    "suspects": 100_000,  # suspect_list, and the slower cases of opening
    "calls": 500,  # cores
    "minutes": 60,  # long_call, workbench
}
