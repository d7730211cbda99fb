"""Tab after `!`."""

from pi_extkit.testing import Keys

PROVIDER = """pi.on("session_start", (_, { ui }) => ui.addAutocompleteProvider((inner) => ({
  getSuggestions: async (lines, ...rest) => lines[0].endsWith("%")
    ? { prefix: "%", items: [{ value: "theirs", label: "theirs" }] }
    : inner.getSuggestions(lines, ...rest),
  applyCompletion: (...args) => inner.applyCompletion(...args),
})));"""


def completes(pi, typed, draft):
    pi.press(Keys.CTRL_U, typed, Keys.TAB)
    pi.see_draft(draft)


def run(pi, line):
    pi.press(Keys.CTRL_U)
    pi.command(line)
    pi.see(f"$ {line.lstrip('!')}")
    pi.see_no("Running...")


def test_programs_paths_and_other_providers_complete_and_nothing_is_sent(workspace, model):
    workspace.configure(packages=[])
    before, after = (workspace.javascript(name, PROVIDER) for name in ("before", "after"))
    workspace.load(before, "bang", after)
    (workspace.project / "README.md").touch()
    pi = workspace.start()
    completes(pi, "!sha256s", "! sha256sum")
    completes(pi, "!!sha256s", "!! sha256sum")
    completes(pi, "!cat REA", "! cat README.md")
    completes(pi, "!cat %", "! cat theirs")
    completes(pi, "see REA", "see README.md")
    pi.press(Keys.CTRL_U, "!sha", Keys.TAB)
    pi.see("sha1sum")
    pi.press("51")
    pi.see_no("sha1sum")
    pi.press(Keys.TAB)
    pi.see_draft("! sha512sum")
    assert not model.requests and "$ " not in pi.screen


def test_earlier_lines_complete_across_sessions_until_they_are_forgotten(workspace):
    workspace.configure(bang={"mode": "off"})
    first, second = workspace.start(), workspace.start()
    run(first, "!echo older")
    run(second, "!echo newer")
    run(first, "!!echo secret")
    first.close()
    second.press("!echo ", Keys.TAB)
    second.until(lambda: second.screen.count("history") == 2)
    listed = [line.strip("→ ").split()[1] for line in second.lines if "history" in line]
    assert listed == ["newer", "older"]
    second.press(Keys.DOWN, Keys.ENTER)
    second.see_draft("! echo older")
    (file,) = workspace.agent.glob("extkit/data/bang/*")
    assert b"secret" not in file.read_bytes()
    assert [path.stat().st_mode & 0o777 for path in (file, file.parent)] == [0o600, 0o700]
    second.press(Keys.CTRL_U)
    second.command("/bang forget")
    second.see("is empty now")
    assert not file.exists()
