from pathlib import Path

import bang


def test_the_shipped_declaration_is_current(workspace):
    """If it is not, run `nox -s declare`."""
    shipped = Path(bang.__file__).with_name("declaration.json").read_text()
    assert workspace.run("pi-extkit", "declare", "bang", "bang").stdout == shipped
