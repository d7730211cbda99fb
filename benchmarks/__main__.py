"""Print the performance tables as Markdown."""

import argparse
import os
import platform
import statistics
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import psutil

from benchmarks import jobs
from benchmarks.cost import plan_costs
from benchmarks.fixtures import Tap
from benchmarks.paths import Subject
from pi_extkit.testing import Workspace

FEATURES = ("cc_steer", "bang", "clutch")
Target = tuple[str, Callable[[float, float], bool]]


def within(ratio: float, extra: float = 0) -> Target:
    """Ours may take `ratio` times as much as plain pi, or `extra` more."""
    name = " or ".join([f"{ratio:.2f}x"] * (ratio > 1) + [f"+{extra}"] * (extra > 0 or ratio == 1))
    return name, lambda plain, ours: ours <= max(plain * ratio, plain + extra)


UNFELT, UNTOUCHED = within(1.15, 10), within(1.1, 0.5)
LIFE_CYCLE = {
    "Start": within(1.15),
    "`/reload`": UNFELT,
    "`/new`": UNFELT,
    "`/resume`": UNFELT,
    "Memory (MB)": within(1, 40),
}
# Name: method, how many times the usual number of samples, target.
PATHS: dict[str, tuple[Callable[[Subject], float], float, Target]] = {
    "Ordinary key": (Subject.key, 4, UNTOUCHED),
    "Streaming a reply": (Subject.stream, 1, UNTOUCHED),
    "Idle CPU per second": (Subject.idle_cpu, 0.1, UNTOUCHED),
    "`!` key": (Subject.bang_key, 2, UNFELT),
    "↑ key": (Subject.up_key, 2, UNFELT),
    "Alt+E key": (Subject.clutch_key, 2, UNFELT),
    "Tab, with 5,000 programs": (Subject.tab, 1, UNFELT),
    "Prompt → request": (Subject.prompt, 1, UNFELT),
    "Tool ends → request": (Subject.boundary, 1, UNFELT),
    "Ctrl+B → request": (Subject.background, 1, UNFELT),
    "Send-now → request": (Subject.send_now, 1, UNFELT),
    "`!true` → request": (Subject.shell_command, 1, UNFELT),
    "`jobs` tool call": (jobs.tool, 1, UNFELT),
    "Following a job's output": (jobs.follow, 1, UNFELT),
    "Python tool call": (Subject.tool, 1, UNFELT),
}
CONFINED = "Confined shell call"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def middle(samples: list[float]) -> str:
    median = statistics.median(samples)
    return f"{median:.{2 if median < 10 else 1 if median < 100 else 0}f}"


def cell(columns: list[list[float]], met: bool) -> str:
    """Show plain pi, then ours, in bold if it misses its target, and then any third column."""
    plain, ours, *other = (middle(samples) if samples else "n/a" for samples in columns)
    return f"{plain} → {ours if met else f'**{ours}**'}" + "".join(f" ({one})" for one in other)


def report(name: str, by_size: list[list[list[float]]], target: Target) -> None:
    cells = [cell(columns, target[1](*map(statistics.median, columns[:2]))) for columns in by_size]
    row(name, *cells, target[0])


def against_peer(subjects: list[Subject], rounds: int) -> str:
    """The third column is plain pi with the peer's sandbox."""
    plain = subjects[0]
    peer = Subject(plain.workspace, plain.messages, plain=True)
    columns = interleave(
        [*subjects[:2], peer],
        lambda one: one.peer_shell() if one is peer else one.plan_shell(),
        rounds,
    )
    base, ours, theirs = map(statistics.median, columns)
    return cell(columns, ours - base <= (theirs - base) / 2)


def interleave(
    subjects: list[Subject], sample: Callable[[Subject], object], rounds: int
) -> list[list]:
    """Take turns, in alternating order. The first round only warms up."""
    columns: list[list] = [[] for _ in subjects]
    for number in range(rounds + 1):
        for index, subject in list(enumerate(subjects))[:: 1 if number % 2 else -1]:
            if number and not columns[index]:
                continue
            try:
                columns[index].append(sample(subject))
            except AssertionError, TimeoutError:
                if index < 2:  # Other people's extensions need not have every feature.
                    raise
                columns[index].clear()
    for subject in subjects:
        subject.close()
    return [samples[1:] for samples in columns]


def compare(spaces: list[Workspace], options: argparse.Namespace) -> None:
    def subjects(size: int) -> list[Subject]:
        return [Subject(space, size, plain=space is spaces[0]) for space in spaces]

    def rounds(size: int, factor: float = 1) -> int:
        """A very long session is slow to measure, so it gets a third of the samples."""
        return max(3, int(options.samples * factor) // (3 if size > 10_000 else 1))

    header("Path (ms)", *(f"{size:,} messages" for size in options.sizes), "Target")
    if any(options.only in name for name in LIFE_CYCLE):
        lives = [interleave(subjects(n), Subject.life_cycle, rounds(n)) for n in options.sizes]
        for name, target in LIFE_CYCLE.items():
            report(name, [[[one[name] for one in c] for c in life] for life in lives], target)
    for name, (method, factor, target) in PATHS.items():
        if options.only in name:
            by_size = [interleave(subjects(n), method, rounds(n, factor)) for n in options.sizes]
            report(name, by_size, target)
    if options.only in CONFINED:
        cells = [against_peer(subjects(size), rounds(size)) for size in options.sizes]
        row(CONFINED, *cells, "Half of what the peer adds")


def alone(space: Workspace, name: str, sample: Callable[[Subject], tuple[float, ...]]) -> None:
    samples = []
    for _ in range(3):
        with closing(Subject(space, 10, plain=False)) as subject:
            samples.append(sample(subject))
    row(name, *(middle(list(column)) for column in zip(*samples, strict=True)))


def scale(space: Workspace) -> None:
    header("Waiting (ms)", "Until all are in view", "Tool ends → request")
    inputs = {f"{n:,} messages": [f"message {i}" for i in range(n)] for n in (10, 100, 1000)}
    inputs |= {f"One of {kb:,} kB": [("x" * 99 + "\n") * kb * 10] for kb in (10, 100, 1000)}
    for name, texts in inputs.items():
        alone(space, name, partial(Subject.queue, texts=texts))


def plans(space: Workspace) -> None:
    header("Plan (ms)", "`/clutch load` → ready", "Enter → review")
    for kilobytes in 1, 100, 1000:
        alone(space, f"{kilobytes:,} kB", partial(Subject.review, kilobytes=kilobytes))


def main() -> None:
    parser = argparse.ArgumentParser(prog="nox -s bench --", description=__doc__)
    parser.add_argument("other", nargs="*", type=Path, help="pi extensions for a third column")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 2000, 20_000])
    parser.add_argument("--samples", type=int, default=33)
    parser.add_argument("--only", default="", help="measure the rows whose name has this text")
    options = parser.parse_args()
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        names = ["base", "ours", "else"][: 3 if options.other else 2]
        spaces = [stack.enter_context(closing(Workspace(root / name))) for name in names]
        spaces[1].load(*FEATURES)
        for space in spaces:
            space.append_only = False  # Many sessions share one model here.
        for space in spaces[2:]:
            space.configure(packages=[str(path.resolve()) for path in options.other])
        pi, node = (
            spaces[0].run(program, "--version").stdout.strip() for program in ("pi", "node")
        )
        memory = psutil.virtual_memory().total / 2**30
        print(f"pi {pi}, Node {node}, Python {platform.python_version()}, ", end="")
        print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB")
        compare(spaces, options)
        if options.only in "Waiting":
            scale(spaces[1])
        if options.only in "Review":
            plans(spaces[1])
        if options.only in "Cost":
            plain, *others = (plan_costs(space, plain=space is spaces[0]) for space in spaces)
            header(
                "Simulated input cost of a 30-step plan",
                *["Ours", "Other"][: len(others)],
                "Target",
                "",
            )
            for rule, base in plain.items():
                met = "met" if others[0][rule] <= base * 1.05 else "**missed**"
                row(rule, *(f"{costs[rule] / base:.3f}x" for costs in others), "1.05x", met)
        if options.only in "Bytes":
            tap = Tap(spaces[1])
            header("Messages", "Lines of tool output", "Bytes over the bridge in a steered turn")
            for messages, lines in (12, 1), (20_000, 1), (12, 1_000_000):
                size = tap.steered_turn(messages=messages, lines=lines)[1]
                row(f"{messages:,}", f"{lines:,}", f"{size:,}")


if __name__ == "__main__":
    main()
