"""The kit speaks three APIs, and fails a test whose requests are not append-only."""

from contextlib import closing

import pytest

from pi_extkit.testing import Call, Reply, ScriptedModel, Workspace, stale_reasoning

TAMPERING = {
    "a trailing reminder": 'messages.push({ role: "user", content: "remember", timestamp: 0 })',
    "an edited prompt": "messages[0].content[0].text += messages.length",
    "an edited reply": 'for (const block of messages[1]?.content ?? []) block.text &&= "other"',
    "a dropped exchange": "messages.splice(0, messages.length - 1)",
}


def converse(workspace, *prompts):
    workspace.set_model(reasoning=True)
    call = Call("bash", command="echo out")
    workspace.model.script(Reply("looking", [call], reasoning="hm"), Reply("done", reasoning="so"))
    return workspace.run("pi", "-p", *prompts)


@pytest.mark.parametrize("api", ["openai-completions", "anthropic-messages", "openai-responses"])
def test_every_api_carries_reasoning_text_and_calls_and_reads_the_same(tmp_path, api):
    with closing(Workspace(tmp_path, ScriptedModel(api))) as workspace:
        assert converse(workspace, "one", "two").stdout == "reply 3\n"
    first, _, last = requests = workspace.model.requests
    assert last.texts() == ["one", "looking", "out\n", "done", "two"]
    assert last.texts("tool") == ["out\n"]
    assert last.parts[len(first.parts) :][:3] == first.reply_parts
    assert bool(first.reply_parts[0].signature) == (api != "openai-completions")
    assert stale_reasoning(requests) == []


@pytest.mark.parametrize("how", TAMPERING)
def test_closing_the_workspace_reports_a_rewritten_history(tmp_path, how):
    workspace = Workspace(tmp_path)
    handler = f'pi.on("context", ({{ messages }}) => {{ {TAMPERING[how]}; }});'
    workspace.load(workspace.javascript("tamper", handler))
    converse(workspace, "one", "two")
    with pytest.raises(AssertionError, match="request 2 does not extend the conversation"):
        workspace.close()


def test_a_rewritten_history_is_also_found_without_a_session_file(tmp_path):
    workspace = Workspace(tmp_path)
    handler = f'pi.on("context", ({{ messages }}) => void {TAMPERING["a trailing reminder"]});'
    workspace.load(workspace.javascript("tamper", handler))
    converse(workspace, "--no-session", "one")
    assert stale_reasoning(workspace.model.requests) == [(2, "hm")]
    with pytest.raises(AssertionError, match="remember"):
        workspace.close()
