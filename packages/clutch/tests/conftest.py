import pytest

from pi_extkit.testing import Reply


@pytest.fixture
def workspace(workspace):
    workspace.load("clutch")
    return workspace


@pytest.fixture
def repository(workspace):
    made = workspace.run(
        "sh",
        "-ec",
        """mkdir sub empty; printf 'alpha\\nbeta\\n' > a.txt; echo b > sub/b.txt
        echo 'echo x > a.txt' > write.sh
        git init -q; git config user.name t; git config user.email t@example.com
        git add .; git commit -qm first; echo u > untracked.txt""",
    )
    assert made.returncode == 0, made.stderr
    return workspace.project


@pytest.fixture
def results(workspace, model):
    """Have the model make these calls in plan mode, and return their results."""

    def run(*calls, plan=True):
        first = len(model.requests)
        model.script(Reply(calls=calls), "all done")
        pi = workspace.start(*(["--disengaged"] if plan else []))
        pi.submit("go on")
        request = model.request(first + 2, timeout=90)
        pi.see("all done")
        run.pi = pi
        return request.texts("tool")

    return run
