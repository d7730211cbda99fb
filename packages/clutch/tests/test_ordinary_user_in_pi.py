"""Users are not root, so root runs the sandbox's tests once more as somebody else."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
SELECTIONS = {
    "closed": ("test_closed_in_pi.py", "every_way or can_ask or mounts_landlock_5"),
    "open": (
        "test_sandbox.py test_shell_in_pi.py test_everyday_in_pi.py",
        "test_sandbox or temporary_folder or yet",
    ),
    "systems": (
        "test_systems_in_pi.py test_refusals_in_pi.py test_folders_in_pi.py",
        "test_systems or looks_dead or wal_mode",
    ),
}


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="all tests are run by an ordinary user"
)
@pytest.mark.parametrize(("files", "keywords"), SELECTIONS.values(), ids=SELECTIONS)
def test_the_sandbox_holds_and_works_for_an_ordinary_user(files, keywords):
    # A socket's path has to be short, so this is not pytest's own folder.
    with tempfile.TemporaryDirectory(prefix="user-") as home:
        tests = [str(HERE / name) for name in files.split()]
        options = [
            "-q",
            "--tb=short",
            "-pno:cacheprovider",
            f"--basetemp={home}/tests",
            "-k",
            keywords,
        ]
        run = [sys.executable, "-m", "pytest", *options, *tests]
        done = subprocess.run(
            [sys.executable, HERE / "ordinary_user.py", home, *run],
            env=os.environ | {"NODE_COMPILE_CACHE": f"{home}/compiled"},
            capture_output=True,
            text=True,
            check=False,
        )
    assert done.returncode == 0, done.stdout + done.stderr
