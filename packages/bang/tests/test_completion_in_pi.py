"""Tab after `!`."""

import psutil

from pi_extkit.testing import Keys

PROVIDER = """pi.on("session_start", (_, { ui }) => ui.addAutocompleteProvider((inner) => ({
  getSuggestions: async (lines, ...rest) => lines[0].endsWith("%")
    ? { prefix: "%", items: [{ value: "theirs", label: "theirs" }] }
    : inner.getSuggestions(lines, ...rest),
  applyCompletion: (...args) => inner.applyCompletion(...args),
})));"""

COMPLETIONS = {
    "git": """_git() { COMPREPLY=($(git branch --list "$2*" --format='%(refname:short)')); }
complete -F _git git""",
    "show": "complete -f show",
    "careless": """_careless() { eval ": $COMP_LINE ${COMP_WORDS[*]}"; COMPREPLY=(answered); }
complete -F _careless careless""",
    "slow": "_slow() { echo $$ >> ~/slow; sleep 600; }; complete -F _slow slow",
    "broken": "echo noise; echo noise >&2; _broken() { read; exit 1; }; complete -F _broken broken",
}


def install_completions(workspace):
    folder = workspace.agent.parent / ".local/share/bash-completion/completions"
    folder.mkdir(parents=True)
    for name, text in COMPLETIONS.items():
        (folder / name).write_text(text)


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
    listed = [line.strip("→ ").split()[0] for line in second.lines if "history" in line]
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


def test_programs_and_arguments_complete_and_the_draft_never_runs(company, model):
    install_completions(company)
    commit = "git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty"
    branches = "git branch topic-zebra; git branch topic-a; git branch 'odd;touch${IFS}ran'"
    assert not company.run("sh", "-ec", f"git init -q; {commit}; {branches}").returncode
    (company.project / "my file").touch()
    pi = company.start(*company.flags, columns=80, rows=24)
    for before in "ls | ", "true&&", "echo 🙂 $(", "X=1 sudo -u me ":
        pi.press(Keys.CTRL_U, f"!{before}sha256s", Keys.TAB)
        pi.until(lambda: pi.draft.endswith(f"{before[-2:]}sha256sum"))  # noqa: B023
    completes(pi, "!show my", r"! show my\ file")
    for nested in "$(touch ran)", "`touch ran`", "'; touch ran'", "<(touch ran)":
        completes(pi, f"!careless {nested} a", f"! careless {nested} answered")
    completes(pi, "!git switch od", r"! git switch odd\;touch\$\{IFS\}ran")
    pi.press(Keys.CTRL_U, "!git switch topic-", Keys.TAB)
    pi.until(lambda: "→ topic-a " in pi.screen and "  topic-zebra " in pi.screen)
    pi.press(Keys.ESCAPE, Keys.CTRL_U)
    pi.paste("!true\ngit switch topic-z")
    pi.press(Keys.TAB)
    pi.see_draft("!true\ngit switch topic-zebra")
    assert not model.requests and not (company.project / "ran").exists()
    pi.press(Keys.ENTER)
    assert model.request(1).count("Switched to branch 'topic-zebra'") == 1


def test_a_slow_or_broken_completion_holds_up_nothing(company, model):
    install_completions(company)
    (company.project / "README.md").touch()
    record = company.agent.parent / "slow"
    pi = company.start(*company.flags, columns=80, rows=24)

    def stall():
        record.write_text("")
        pi.press(Keys.CTRL_U, "!slow REA", Keys.TAB)
        return psutil.Process(int(pi.until(record.read_text)))

    completes(pi, "!broken REA", "! broken README.md")
    shell = stall()
    completes(pi, "!show REA", "! show README.md")
    pi.until(lambda: not shell.is_running())
    shell = stall()
    pi.press("; echo ty''ped")
    pi.see_draft("! slow REA; echo ty''ped")
    pi.press(Keys.ENTER)
    assert model.request(1).count("\ntyped") == 1
    pi.see("reply 1")
    pi.until(lambda: not shell.is_running())
    assert "Tab got no" not in pi.screen, "it was stopped by the keys, and not by its time limit"
    shell = stall()
    pi.see("Tab got no completions from bash: it ran for 3 s.")
    pi.see("README.md")
    assert "noise" not in pi.screen and not shell.is_running()
