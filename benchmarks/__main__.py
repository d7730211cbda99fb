"""Print the performance tables as Markdown."""

import argparse
import os
import platform
import random
import statistics
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import psutil

from benchmarks.cost import plan_costs
from benchmarks.fixtures import Tap
from benchmarks.paths import Subject
from pi_extkit.testing import Workspace

FEATURES = ("cc_steer", "bang", "clutch")
Target = tuple[str, Callable[[float, float], bool]]


def ratio(most: float) -> Target:
    return f"{most:.2f}x", lambda plain, ours: ours <= plain * most


def extra(most: float) -> Target:
    return f"+{most}", lambda plain, ours: ours <= plain + most


def under(most: float) -> Target:
    return f"under {most}", lambda _, ours: ours < most


LIFE_CYCLE = {
    "Start": ratio(1.1),
    "`/reload`": ratio(1.1),
    "`/new`": ratio(1.1),
    "`/resume`": ratio(1.1),
    "Memory (MB)": extra(40),
}
# Name: method, how many times the usual number of samples, target.
PATHS: dict[str, tuple[Callable[[Subject], float], float, Target]] = {
    "Ordinary key": (Subject.key, 4, ratio(1.1)),
    "`!` key": (Subject.bang_key, 2, extra(2)),
    "↑ key": (Subject.up_key, 2, extra(2)),
    "Alt+E key": (Subject.clutch_key, 2, extra(10)),
    "Tab, with 5,000 programs": (Subject.tab, 1, under(30)),
    "Prompt → request": (Subject.prompt, 1, ratio(1.1)),
    "Streaming a reply": (Subject.stream, 1, ratio(1.1)),
    "Idle CPU per second": (Subject.idle_cpu, 0.1, extra(0)),
    "Tool ends → request": (Subject.boundary, 1, ratio(1.1)),
    "Ctrl+B → request": (Subject.background, 1, under(50)),
    "Send-now → request": (Subject.send_now, 1, extra(10)),
    "Send-now in `/compact`": (Subject.send_now_compacting, 1, under(100)),
    "`!true` → request": (Subject.shell_command, 1, extra(10)),
    "`!` command ends → request": (Subject.shell_command_ends, 1, extra(10)),
    "Python tool call": (Subject.tool, 1, extra(2)),
    "Shell call in plan mode": (Subject.plan_shell, 1, extra(15)),
    "Shell call behind a prefix": (Subject.plan_shell_with_prefix, 1, extra(15)),
}


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def spread(samples: list[float]) -> str:
    low, middle, high = statistics.quantiles(samples, n=4, method="inclusive")
    digits = 2 if middle < 10 else 1 if middle < 100 else 0
    return f"{middle:.{digits}f} ±{(high - low) / 2:.{digits}f}"


def verdict(plain: list[float], ours: list[float], target: Target) -> str:
    """Judge the medians, and say whether 90% of resamplings of the pairs agree."""

    def meets(pairs: list[tuple[float, float]]) -> bool:
        return target[1](*(round(statistics.median(one), 3) for one in zip(*pairs, strict=True)))

    pairs, dice = list(zip(plain, ours, strict=True)), random.Random(0)
    met = meets(pairs)
    agreeing = sum(meets(dice.choices(pairs, k=len(pairs))) == met for _ in range(1000))
    return ("met" if met else "**missed**") + ("" if agreeing >= 900 else ", within noise")


def report(name: str, size: int, columns: list[list[float]], target: Target) -> None:
    cells = [spread(samples) if samples else "n/a" for samples in columns]
    row(name, f"{size:,}", *cells, target[0], verdict(columns[0], columns[1], target))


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

    header("Path (ms)", "Messages", *["Plain pi", "Ours", "Other"][: len(spaces)], "Target", "")
    if any(options.only in name for name in LIFE_CYCLE):
        results = {}
        for size in options.sizes:
            results[size] = interleave(subjects(size), Subject.life_cycle, options.samples)
        for name, target in LIFE_CYCLE.items():
            for size, columns in results.items():
                report(name, size, [[one[name] for one in column] for column in columns], target)
    for name, (method, factor, target) in PATHS.items():
        for size in options.sizes if options.only in name else ():
            rounds = max(3, int(options.samples * factor))
            report(name, size, interleave(subjects(size), method, rounds), target)


def alone(space: Workspace, name: str, sample: Callable[[Subject], tuple[float, ...]]) -> None:
    samples = []
    for _ in range(3):
        with closing(Subject(space, 10, plain=False)) as subject:
            samples.append(sample(subject))
    row(name, *(spread(list(column)) for column in zip(*samples, strict=True)))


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
    parser.add_argument("--samples", type=int, default=11)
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
