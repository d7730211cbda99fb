import subprocess
from pathlib import Path

import cc_steer


def test_the_shipped_declaration_is_current():
    """If it is not, run `nox -s generate`."""
    shipped = Path(cc_steer.__file__).with_name("declaration.json").read_bytes()
    assert subprocess.check_output(["pi-extkit", "declare", "cc-steer", "cc_steer"]) == shipped
