import subprocess
from pathlib import Path

import bang


def test_the_shipped_declaration_is_current():
    """If it is not, run `nox -s generate`."""
    shipped = Path(bang.__file__).with_name("declaration.json").read_bytes()
    assert subprocess.check_output(["pi-extkit", "declare", "bang", "bang"]) == shipped
