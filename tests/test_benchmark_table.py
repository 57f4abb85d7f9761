from benchmarks import table
from benchmarks.figures import Figure, in_turns


def test_a_row_s_lines_are_replaced_and_the_others_kept():
    page = f"Before\n\n{table.HEAD}\nAfter\n"
    page = table.rewritten(page, "help", [Figure("Help", 0.05, "Pass", 0.01, at_most=10)])
    page = table.rewritten(page, "search", [Figure("Old", 1, "Bare", 1)])
    new = [Figure("A", 3, "B", 1.2, at_most=2), Figure("C", 100, "D", 250, times_as_fast=2)]
    assert table.rewritten(page, "search", new) == (
        f"Before\n\n{table.HEAD}"
        "| `search` | A | 3 s | B | 1.2 s | 2.50× | at most 2×: **missed** |\n"
        "| `search` | C | 100 s | D | 250 s | 2.50× as fast | 2× as fast: met |\n"
        "| `help` | Help | 50 ms | Pass | 10 ms | 5.00× | at most 10×: met |\n"
        "\nAfter\n"
    )


def test_steps_take_turns_and_the_warm_up_is_left_out():
    now, costs = [0], iter([50, 70, 1, 20, 2, 10, 9, 30])

    def step():
        now[0] += next(costs)

    assert in_turns(step, step, rounds=3, clock=lambda: now[0]) == [2, 20]
