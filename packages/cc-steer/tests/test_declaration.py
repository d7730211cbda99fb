from pathlib import Path

import cc_steer


def test_the_shipped_declaration_is_current(workspace):
    """If it is not, run `nox -s declare`."""
    shipped = Path(cc_steer.__file__).with_name("declaration.json").read_text()
    assert workspace.run("pi-extkit", "declare", "cc-steer", "cc_steer").stdout == shipped
