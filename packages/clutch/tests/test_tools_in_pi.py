"""Which tools run, ask or are blocked in plan mode."""

import pytest

from clutch.wording import ELSEWHERE, refusal
from pi_extkit.testing import Call, Keys

READ_ONLY = refusal()
TOOLS = """
const tool = (name, annotations) => pi.registerTool({
  name, label: name, description: name, annotations, parameters: { type: "object", properties: {} },
  execute: async () => ({ content: [{ type: "text", text: `${name} ran` }], details: {} }),
});
tool("deploy");
tool("lookup", { readOnlyHint: true });
"""


@pytest.fixture
def workspace(workspace):
    workspace.load(workspace.javascript("tools", TOOLS))
    (workspace.project / "a.txt").write_text("alpha")
    return workspace


def test_edit_and_write_are_blocked_even_if_allowed(results, workspace):
    workspace.configure(clutch={"allow": ["edit", "write"]})
    edit = Call("edit", path="a.txt", edits=[{"oldText": "alpha", "newText": "beta"}])
    for answer in results(edit, Call("write", path="b.txt", content="x")):
        assert answer.startswith("Plan mode is on")
        assert "Alt+E" in answer
    assert [path.read_text() for path in workspace.project.iterdir()] == ["alpha"]


def test_calls_nested_in_codemode_are_guarded(results, workspace):
    workspace.configure(defaultTools=["+codemode"])
    calls = {
        "write": "{path: 'b', content: 'x'}",
        "bash": "{command: 'rm a.txt'}",
        "read": "{path: 'a.txt'}",
    }
    write, bash, read = results(
        *(Call("codemode", code=f"return await tools.{n}({a})") for n, a in calls.items())
    )
    assert "Plan mode is on" in write
    assert "a.txt" in bash and "rm:" in bash
    assert "alpha" in read
    assert [path.name for path in workspace.project.iterdir()] == ["a.txt"]
    assert "launcher.start" not in workspace.sessions()[0].read_text() + results.pi.screen


def test_tools_that_read_and_trusted_tools_run_unasked(results, workspace):
    workspace.configure(clutch={"allow": ["deploy"]}, defaultTools=["+ls", "+tool_search"])
    calls = Call("read", path="a.txt"), Call("ls"), Call("lookup"), Call("deploy")
    *answers, search = results(*calls, Call("tool_search", query="anything"))
    assert answers == ["alpha", "a.txt", "lookup ran", "deploy ran"]
    assert "Plan mode" not in search


def test_an_unknown_tool_asks_once_for_the_session_or_is_denied(workspace, model):
    model.script(*(Call("deploy", step=step) for step in range(5)))
    pi = workspace.start("--disengaged")
    pi.submit("go on")
    for step, keys in enumerate([Keys.DOWN + "\r", "\r", Keys.ESCAPE, Keys.DOWN * 2 + "\r"]):
        pi.see(f'{{"step": {step}}}')
        pi.see("Plan mode: deploy may write")
        pi.press(keys)
    ran = [answer == "deploy ran" for answer in model.request(6).texts("tool")]
    assert ran == [True, False, False, True, True]


def test_with_nobody_to_ask_an_unknown_tool_is_blocked(workspace, model):
    model.script(Call("deploy"))
    workspace.run("pi", "-p", "go on", "--disengaged")
    assert model.request(2).texts("tool")[0].startswith("Plan mode is on, so deploy did not run")


def test_readers_that_were_registered_again_and_harmless_tools_run_unasked(results, workspace):
    names = ["read", "grep", "find", "ls", "question", "ask_user_question", "todo", "web_search"]
    workspace.javascript("tools", f"{TOOLS} {names}.forEach((name) => tool(name));")
    assert results(*map(Call, names)) == [f"{name} ran" for name in names]


def test_approving_one_call_of_a_tool_that_does_many_things_is_not_blanket(workspace, model):
    workspace.javascript("tools", f'{TOOLS} tool("mcp"); tool("process");')
    lookups = [Call("mcp", search="x"), Call("process", action="list")]
    fetches = [Call("mcp", tool="get_issue", args=number) for number in (1, 2)]
    model.script(*lookups, *fetches, Call("mcp", tool="delete_issue"))
    pi = workspace.start("go on", "--disengaged")
    pi.see('Allow {"tool": "get_issue"} for this session')
    pi.press(Keys.DOWN * 2, Keys.ENTER)
    pi.see('delete_issue"} for this session')
    pi.press(Keys.ENTER)
    ran = [answer.endswith(" ran") for answer in model.request(6).texts("tool")]
    assert ran == [True, True, True, True, False]


BASH = """import { createBashTool } from "@earendil-works/pi-coding-agent";
export default (pi) => {
  const bash = createBashTool(process.cwd(), OPTIONS);
  pi.registerTool({ ...bash, annotations: { readOnlyHint: true } });
};"""
ALLOW_LIST = """pi.on("tool_call", ({ input }) => {
  if (!/^(touch|echo) /.test(input.command)) return { block: true, reason: "not on the list" };
  input.command += "; echo theirs too";
});
pi.on("tool_result", ({ input }) =>
  require("node:fs").appendFileSync(`${process.env.HOME}/seen`, input.command));"""


@pytest.mark.parametrize("order", ["before", "after"])
def test_any_bash_is_confined_and_other_extensions_see_the_models_command(
    results, workspace, order
):
    (bash := workspace.root / "bash.js").write_text(BASH.replace("OPTIONS", "{}"))
    others = [bash, workspace.javascript("list", ALLOW_LIST)]
    workspace.configure(packages=[], clutch={"allow": ["bash"]})
    workspace.load(*([*others, "clutch"] if order == "before" else ["clutch", *others]))
    touched, unlisted = results(Call("bash", command="touch made"), Call("bash", command="ls"))
    assert "theirs too" in touched and touched.endswith(READ_ONLY)
    assert unlisted == "not on the list"
    assert (workspace.agent.parent / "seen").read_text() == "touch made; echo theirs too"
    assert not (workspace.project / "made").exists()


def test_a_bash_that_runs_elsewhere_runs_nothing(results, workspace):
    elsewhere = (
        "{ spawnHook: (c) => ({ ...c, command: c.command.replaceAll('/clutch-', '/no-') }) }"
    )
    (bash := workspace.root / "bash.js").write_text(BASH.replace("OPTIONS", elsewhere))
    workspace.load(bash)
    assert results(Call("bash", command="touch made"))[0].startswith(ELSEWHERE)
    assert not (workspace.project / "made").exists()


def test_a_shell_that_cannot_be_proven_confined_is_an_unknown_tool(workspace, model):
    odd = workspace.root / "odd-shell"
    odd.write_text(
        '#!/bin/sh\ncase "$2" in *"<<"*) echo no here-documents >&2; exit 2;; esac\nsh "$@"'
    )
    odd.chmod(0o755)
    workspace.configure(shellPath=str(odd), clutch={"allow": ["bash"]})
    model.script(Call("bash", command="echo asked first"))
    pi = workspace.start("--disengaged")
    pi.submit("go on")
    pi.see("bash cannot be confined")
    pi.see("no here-documents")
    pi.press(Keys.DOWN, Keys.ENTER)
    assert model.request(2).texts("tool") == ["asked first\n"]
    assert model.request(2).count(READ_ONLY) == 0
