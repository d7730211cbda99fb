"""Real pi, offline, in a scratch home and project."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from pi_extkit.pi import registration
from pi_extkit.testing import history
from pi_extkit.testing.model import ScriptedModel
from pi_extkit.testing.replies import Call
from pi_extkit.testing.requests import Request
from pi_extkit.testing.streams import Json
from pi_extkit.testing.terminal import Keys, Terminal

Extension = str | os.PathLike[str]


class Pi(Terminal):
    """pi's terminal, with names for its parts."""

    def submit(self, text: str) -> None:
        self.press(text, Keys.ENTER)

    def command(self, text: str) -> None:
        """Run a `/command`. It is pasted, so that no completion list can take the Enter."""
        self.paste(text)
        self.press(Keys.ENTER)

    def _borders(self, lines: Sequence[str]) -> list[int]:
        return [row for row, line in enumerate(lines) if line.startswith("─")][-2:]

    @property
    def border(self) -> str:
        """The editor's top border."""
        lines = self.lines
        return lines[rows[0]] if len(rows := self._borders(lines)) == 2 else ""

    @property
    def draft(self) -> str:
        """The text in the editor, less trailing spaces."""
        lines = self.lines
        rows = self._borders(lines)
        return "\n".join(lines[rows[0] + 1 : rows[1]]) if len(rows) == 2 else ""

    def see_draft(self, text: str) -> None:
        self.until(lambda: self.draft == text, f"the draft {text!r}")

    def see_idle(self) -> None:
        """Wait until the border has no spinner."""
        self.until(lambda: self.border.startswith("────"), "the agent to rest")

    def sync(self) -> None:
        """Wait until pi has dealt with every key so far."""
        self.press("¤")
        self.until(lambda: "¤" in self.draft, "an echo")
        self.press(Keys.BACKSPACE)
        self.until(lambda: "¤" not in self.draft, "an echo")


class Workspace:
    """A home, a project and a scripted model. Nothing of the user's is read or changed."""

    def __init__(
        self, root: Path, model: ScriptedModel | None = None, shared: Path | None = None
    ) -> None:
        """Workspaces with one `shared` folder start sooner: pi compiles each package only once."""
        program = shutil.which("pi")
        if program is None:
            raise RuntimeError("These tests drive real pi, and `pi` is not on PATH.")
        self.program = program
        self.root = root = root.resolve()
        self.model = model or ScriptedModel()
        self.project = root / "project"
        self.agent = root / "home" / "agent"
        for folder in self.project, self.agent, root / "tmp":
            folder.mkdir(parents=True, exist_ok=True)
        self._shared = shared
        if shared:
            (shared / "jiti").mkdir(parents=True, exist_ok=True)
            (root / "tmp" / "jiti").symlink_to(shared / "jiti")
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.agent.parent),
            "PI_CODING_AGENT_DIR": str(self.agent),
            "PI_OFFLINE": "1",
            "TMPDIR": str(root / "tmp"),
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "LANG": "C.UTF-8",
        }
        if compiled := os.environ.get("NODE_COMPILE_CACHE"):
            self.env["NODE_COMPILE_CACHE"] = compiled
        self.append_only = True
        """Whether `close` fails if a request has rewritten what an earlier one held."""
        self._started: list[Pi] = []
        self.set_model()
        self.configure(
            defaultProvider="scripted",
            defaultModel="model",
            quietStartup=True,
            radiusIntroShown=True,  # pi 1.9 otherwise opens with an offer to sign in.
            theme="dark",
            retry={"provider": {"maxRetries": 0}},
            compaction={"keepRecentTokens": 1},
        )

    def set_model(self, provider: str = "scripted", **fields: object) -> None:
        """Describe the scripted model to pi; `fields` are those of a model in `models.json`."""
        model = {"id": "model", "input": ["text", "image"], "contextWindow": 10**8, **fields}
        entry = {"baseUrl": self.model.url, "api": self.model.api, "apiKey": "x", "models": [model]}
        (self.agent / "models.json").write_text(json.dumps({"providers": {provider: entry}}))

    @property
    def settings(self) -> Json:
        file = self.agent / "settings.json"
        if not file.exists():
            return {}
        # pi empties the file before it writes it again.
        deadline = time.monotonic() + 5
        while not (content := file.read_bytes()) and time.monotonic() < deadline:
            time.sleep(0.005)
        settings: Json = json.loads(content)
        return settings

    def configure(self, sections: Mapping[str, object] | None = None, **settings: object) -> None:
        """Set top-level keys of the global `settings.json`."""
        merged = {**self.settings, **(sections or {}), **settings}
        (self.agent / "settings.json").write_text(json.dumps(merged))

    def load(self, *extensions: Extension) -> None:
        """Have pi load these, in order: import names, `.py` files, or JavaScript files."""
        packages = self.settings.get("packages", [])
        for extension in map(str, extensions):
            if extension.endswith((".js", ".cjs", ".ts")):
                packages.append(extension)
                continue
            source = registration.Source.of(extension)
            folder = self.agent / "extkit" / "packages" / source.name
            if self._shared and source.shipped:
                folder = self._shared / source.name
            if not (source.shipped and folder.exists()):
                registration.write(source, folder)
            packages.append(str(folder))
            # The keys that an extension's first start names would be on the screen of every test.
            (introduced := self.agent / "extkit" / "introduced").mkdir(parents=True, exist_ok=True)
            (introduced / source.name).touch()
        self.configure(packages=packages)

    def javascript(self, name: str, body: str) -> Path:
        """Write a JavaScript extension whose factory, with the parameter `pi`, is `body`."""
        path = self.root / f"{name}.cjs"
        path.write_text(f"module.exports = (pi) => {{\n{body}\n}};\n", encoding="utf-8")
        return path

    def start(
        self, *arguments: str, columns: int = 100, rows: int = 40, program: Sequence[str] = ()
    ) -> Pi:
        """Start pi in a terminal, and wait until it takes prompts."""
        # pi draws the editor a moment before it is ready, and sets the title when it is.
        command = [*(program or [self.program]), *arguments]
        pi = Pi(command, cwd=self.project, env=self.env, columns=columns, rows=rows)
        self._started.append(pi)
        pi.until(lambda: any(b"\x1b]0;" in data for _, data in pi.output), "pi to start")
        pi.until(lambda: pi.border, "the editor")
        return pi

    def run(self, *command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Run a command, such as `pi -p hi`, to its end in this workspace."""
        return subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )

    def ask(self, pi: Pi, text: str = "prompt") -> Request:
        """Send a prompt that the script has no reply for, and return its request once pi rests."""
        number = len(self.model.requests) + 1
        pi.command(text)
        pi.see(f"reply {number}")
        pi.see_idle()
        return self.model.request(number)

    def gate(self, name: str = "gate") -> Call:
        """Return a shell call that prints `<name> is waiting` and runs until `open_gate`."""
        gone = "[[ $(kill -0 $PPID 2>&1) = *such* ]]"  # A confined shell is refused while pi lives.
        wait = f"until [ -e ~/{name} ] || {gone}; do sleep 0.03; done"
        return Call("bash", command=f"echo {name} is' 'waiting; {wait}")

    def open_gate(self, name: str = "gate") -> None:
        (self.agent.parent / name).touch()

    def sessions(self) -> list[Path]:
        """Return the saved sessions, oldest first."""
        return sorted(self.agent.glob("sessions/*/*.jsonl"))

    def entries(self, custom_type: str | None = None) -> list[Json]:
        """Return the entries of the newest session, or those of one custom type."""
        lines = self.sessions()[-1].read_bytes().split(b"\n")[:-1]
        found = map(json.loads, lines)
        return [entry for entry in found if custom_type in (None, entry.get("customType"))]

    def close(self) -> None:
        for pi in self._started:
            pi.close()
        self.model.close()
        if self.append_only:
            requests, summaries = self.model.requests, self.model.summaries
            if found := list(history.breaks(requests, summaries, one_branch=self._one_branch())):
                raise AssertionError("\n".join(found))

    def _one_branch(self) -> bool:
        """Whether every request was made on the one branch of one saved session."""
        if len(self.sessions()) != 1 or any("--no-session" in pi.arguments for pi in self._started):
            return False
        return all(b["parentId"] == a["id"] for a, b in pairwise(self.entries()[1:]))
