"""docs/examples.md says no more than the tests show, and leaves none of pi's examples out."""

import ast
import json
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "examples.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| `([\w-]+)` \| (Yes|No) \| (\S.*) \|(.*)\|$", PAGE, re.M)


def claims():
    """Yield each example that a test's `does` names, and the link to that test."""
    for file in sorted(ROOT.glob("tests/test_*.py")):
        for test in ast.parse(file.read_text(encoding="utf-8")).body:
            marks = getattr(test, "decorator_list", [])
            done = [mark for mark in marks if ast.unparse(mark).startswith("does(")]
            if done:
                assert test.name.startswith("test_") and done == marks, "it has to run, and pass"
                assert "workspace" in [one.arg for one in test.args.args], "it has to use real pi"
            for mark in done:
                yield from (
                    (name.value, f"[`{test.name}`](../tests/{file.name})") for name in mark.args
                )


def test_each_row_that_counts_names_the_test_that_does_its_job():
    counted = [(name, test.strip()) for name, verdict, _, test in ROWS if verdict == "Yes"]
    assert counted == sorted(claims())


def test_the_table_and_its_count_are_those_of_the_pinned_pi(examples):
    pinned = re.search(r'^PI, .*?"(.*?)"', (ROOT / "noxfile.py").read_text(), re.M)[1]
    counted = sum(verdict == "Yes" for _, verdict, *_ in ROWS)
    assert (
        f"**{counted} of the {len(ROWS)}** extensions in `examples/extensions` of pi {pinned}."
        in PAGE
    )

    listed = [name for name, *_ in ROWS]
    found = sorted(path.stem for path in examples.iterdir() if path.name != "README.md")
    if json.loads((examples.parent.parent / "package.json").read_bytes())["version"] == pinned:
        assert listed == found
    else:  # Another release has a few more or fewer.
        assert len(set(listed) & set(found)) > 0.9 * len(listed)


def test_each_of_our_examples_is_listed_and_tested():
    tests = (ROOT / "tests" / "test_examples.py").read_text(encoding="utf-8")
    ours = sorted(file.stem for file in ROOT.glob("examples/*.py"))
    assert re.findall(r"\(\.\./examples/(\w+)\.py\)", PAGE) == ours
    assert [name for name in ours if not re.search(rf'"{name}(\.py)?"', tests)] == []
