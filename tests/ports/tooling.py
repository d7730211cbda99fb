"""The jobs of pi's examples that give the model a tool, or change one."""

import shlex
import tempfile
from pathlib import Path

from pi_extkit import Api, Block, Host, Idle, Rewrite, ToolCall, ToolResult


def hello(api: Api) -> None:
    @api.tool
    def greet(name: str) -> str:
        """Greet somebody."""
        return f"Good day, {name}."


def question(api: Api) -> None:
    @api.tool(read_only=True)
    def ask_user(question: str, options: list[str], host: Host) -> str:
        """Let the user choose, or answer in their own words."""
        index = host.select(question, [*options, "Something else"])
        if index is None:
            return "No answer."
        return options[index] if index < len(options) else host.input("Your answer") or "No answer."


def structured_output(api: Api) -> None:
    @api.tool
    def conclude(headline: str, actions: list[str]) -> ToolResult:
        """End with a verdict."""
        return ToolResult(text="\n".join([headline, *(f"* {a}" for a in actions)]), final=True)


def truncated_tool(api: Api) -> None:
    @api.tool(read_only=True)
    def search(pattern: str, host: Host) -> str:
        """Search the project."""
        found = host.execute("grep", "-rn", "-e", pattern, ".", read_only=True).stdout
        lines = found.splitlines()
        if len(lines) <= 3:
            return found
        with tempfile.NamedTemporaryFile("w", delete=False) as whole:
            whole.write(found)
        return "\n".join([*lines[:3], f"3 of {len(lines)} lines. All are in {whole.name}"])


def tool_override(api: Api) -> None:
    reads: list[str] = []

    @api.on.tool_call
    def audit(call: ToolCall, host: Host) -> Block | None:
        if call.name != "read":
            return None
        path = Path(str(host.tool_input(call)["path"]))
        reads.append(path.name)
        return Block("That file is secret.") if path.suffix == ".pem" else None

    api.command("reads", "List the reads")(lambda _, host: host.notify(f"Read: {reads}"))


def bash_spawn_hook(api: Api) -> None:
    @api.on.tool_call
    def prepare(call: ToolCall, host: Host) -> Rewrite | None:
        if call.name != "bash":
            return None
        folder = shlex.quote(str(host.session.cwd / "inner"))
        prelude = f". ~/.profile; export HOOKED=yes; cd {folder}"
        return Rewrite(arguments={"command": f"{prelude}\n{host.tool_input(call)['command']}"})


def reload_runtime(api: Api) -> None:
    wanted: list[bool] = []
    api.command("again", "Reload")(lambda _, host: host.run("/reload", "reload"))

    @api.tool
    def reload() -> ToolResult:
        """Load the extensions again."""
        wanted.append(True)
        return ToolResult(text="Reloading next.", final=True)

    @api.on.idle.when(lambda: wanted)
    def at_rest(_: Idle, host: Host) -> None:
        wanted.clear()
        host.run("/reload", "reload")


def shutdown_command(api: Api) -> None:
    @api.tool
    def finish(host: Host) -> str:
        """Exit after this run."""
        host.quit()
        return "Exiting after your reply."


def setup(api: Api) -> None:
    for port in hello, question, structured_output, truncated_tool, tool_override:
        port(api)
    for port in bash_spawn_hook, reload_runtime, shutdown_command:
        port(api)
