"""Any text passes intact, and nothing of the user's changes what Python imports."""

import json

import pytest

from pi_extkit.testing import Keys

pytestmark = pytest.mark.slow

FEATURES = ("cc_steer", "bang", "clutch")


def start_working(workspace, start):
    workspace.model.script(workspace.gate())
    pi = start()
    pi.submit("task")
    pi.see("gate is waiting")
    return pi


@pytest.mark.parametrize("locale", ["C.UTF-8", "C", "en_US.ISO-8859-1"])
def test_any_unicode_survives_the_list_its_file_and_a_restart(workspace, model, start, locale):
    text = "é 漢 👩‍👩‍👧 שלום \u2028 \x85 \0 \x1b[31m \\n \" ' $(x) \ud800 \udfff end"
    inject = f"""pi.on("input", (e) => e.text === "x" ?
      {{ action: "transform", text: {json.dumps(text)} }} : undefined);"""
    workspace.load(workspace.javascript("inject", inject), *FEATURES)
    workspace.env |= {"LANG": locale, "LC_ALL": locale}
    pi = start_working(workspace, start)
    pi.submit("x")
    pi.see("↳ é 漢")
    pi.close()
    pi = start("--continue")
    pi.see("↳ (paused) é 漢")
    pi.press(Keys.ENTER)
    # pi itself takes lone surrogates out of a request, and keeps them in the session.
    assert model.request(2).texts()[-1] == text.replace("\ud800", "").replace("\udfff", "")
    users = [
        e["message"] for e in workspace.entries() if e.get("message", {}).get("role") == "user"
    ]
    assert users[-1]["content"][0]["text"] == text


def test_a_ten_megabyte_paste_passes_intact(workspace, model, start):
    workspace.load(*FEATURES)
    pasted = "".join(f"{number:>9} é {'x' * 87}\n" for number in range(100_000)).strip()
    pi = start_working(workspace, start)
    pi.paste(pasted)
    pi.press(Keys.ENTER)
    pi.see("↳ 0 é", timeout=120)
    workspace.open_gate()
    assert model.request(2, timeout=120).count(f"\n{pasted}\n") == 1


def test_the_project_and_python_variables_cannot_change_what_is_imported(workspace, start):
    workspace.load(*FEATURES)
    trap = f"open({str(workspace.root / 'sprung')!r}, 'w')"
    for name in "json", "pydantic", "clutch", "launcher", "sitecustomize", "usercustomize", "os":
        (workspace.project / f"{name}.py").write_text(trap)
    here = str(workspace.project)
    workspace.env |= dict.fromkeys(["PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE"], here)
    workspace.env |= {"PYTHONSTARTUP": f"{here}/json.py", "PYTHONINSPECT": "1"}
    workspace.model.script(workspace.gate())
    pi = start("--disengaged")
    pi.submit("task")
    pi.see("gate is waiting")
    assert not (workspace.root / "sprung").exists()
