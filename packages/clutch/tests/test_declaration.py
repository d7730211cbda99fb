from pathlib import Path

import clutch


def test_the_shipped_declaration_is_current(workspace):
    """If it is not, run `nox -s declare`."""
    shipped = Path(clutch.__file__).with_name("declaration.json").read_text()
    assert workspace.run("pi-extkit", "declare", "clutch", "clutch").stdout == shipped
