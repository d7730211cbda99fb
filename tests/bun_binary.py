"""pi's standalone binary. Only `nox -s bun` collects this file, with that binary on PATH."""

import sys
from pathlib import Path

from tests.test_installs import FEATURES, assert_works


def test_all_three_install_work_and_pass_doctor_on_bun(workspace):
    probe = workspace.javascript("probe", 'console.error("on Bun", Bun.version); process.exit(0);')
    assert "on Bun 1." in workspace.run("pi", "--extension", str(probe), "-p", "hi").stderr
    assert_works(workspace, Path(sys.prefix), FEATURES)
    done = workspace.run("pi-extkit", "doctor")
    assert done.returncode == 0, done.stdout
