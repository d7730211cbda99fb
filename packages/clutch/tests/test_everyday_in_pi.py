"""Everyday checks pass unasked in plan mode, and leave the project as it was."""

import pytest

from pi_extkit.testing import Call

FILES = {
    "pyproject.toml": '[project]\nname = "p"\nversion = "1"\n',
    "test_p.py": "def test_p() -> None:\n    assert True\n",
    "package.json": '{"name": "p", "version": "1.0.0"}',
    "tsconfig.json": '{"compilerOptions": {\n"incremental": true, "noLib": false, "lib": ["es5"]}}',
    "p.ts": "export const p: number = 1;\n",
}
COMMANDS = ["ruff check", "ruff format --check", "mypy test_p.py", "pytest --cov", "npm ls"]
COMMANDS += ["uv run python -c pass", "git status", "git diff", "tsc --noEmit"]


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in files if path.suffix != ".tsbuildinfo"}


@pytest.mark.parametrize("cached", [False, True], ids=["no cache yet", "with caches"])
def test_everyday_commands_pass(results, workspace, repository, cached):
    workspace.env |= {"UV_OFFLINE": "1", "npm_config_offline": "true"}
    for name, text in FILES.items():
        (repository / name).write_text(text)
    if cached:
        made = workspace.run("sh", "-ec", "\n".join(COMMANDS))
        assert made.returncode == 0, made.stdout + made.stderr
        (repository / "a.txt").touch()  # git would now refresh its index.
    before = contents(repository)
    answers = results(*(Call("bash", command=f"{one} && echo passed") for one in COMMANDS))
    for command, answer in zip(COMMANDS, answers, strict=True):
        assert answer.endswith("passed\n"), (command, answer)
    assert contents(repository) == before


def test_no_cache_that_is_used_outside_plan_mode_can_be_written(results, workspace):
    home = workspace.agent.parent
    folders = [home / ".cache" / "zsh", home / ".cache" / "uv", workspace.project / ".venv"]
    for folder in folders:
        folder.mkdir(parents=True)
        (folder / "CACHEDIR.TAG").write_text("Signature: 8a477f597d28d172789f06886806bc55")
    calls = [Call("bash", command=f"touch {folder}/made") for folder in folders]
    *refused, policy = results(*calls, Call("bash", command='touch "$TMPDIR"/../policy-*'))
    assert all("Plan mode refused" in answer for answer in [*refused, policy])
