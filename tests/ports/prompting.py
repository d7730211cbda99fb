"""The jobs of pi's examples that change what goes to the model."""

import threading

from pi_extkit import (
    Api,
    FirstRequest,
    Host,
    Idle,
    Instructions,
    OnTerminal,
    Prompt,
    Reword,
    SessionStart,
    ShellCommand,
    Taken,
)


def input_transform(api: Api) -> None:
    @api.on.prompt
    def shorthand(prompt: Prompt, host: Host) -> Reword | Taken | None:
        if prompt.text == "marco":
            host.notify("polo")
            return Taken()
        rest = prompt.text.removeprefix("?short ")
        return None if rest == prompt.text else Reword(f"In one line: {rest}")


def input_transform_streaming(api: Api) -> None:
    @api.on.prompt
    def add_diff(prompt: Prompt, host: Host) -> Reword | None:
        if prompt.when == "now" or "diff" not in prompt.text:
            return None
        return Reword(f"{prompt.text}\n{host.execute('git', 'diff', '--stat').stdout}")


def send_user_message(api: Api) -> None:
    afterwards: list[str] = []
    api.command("say", "Send at once")(lambda text, host: host.send(text))

    @api.command("then", "Send after this run")
    def then(text: str, host: Host) -> None:
        (afterwards.append if host.busy else host.send)(text)

    @api.on.idle.when(lambda: afterwards)
    def follow_up(_: Idle, host: Host) -> None:
        host.send(afterwards.pop(0))


def file_trigger(api: Api) -> None:
    api.nudge("trigger")
    ended = threading.Event()

    def watch(host: Host) -> None:
        file = host.session.cwd.parent / "trigger"
        while not ended.wait(0.1):
            if file.exists() and (text := file.read_text()):
                file.unlink()
                host.tell("trigger", text, f"From outside: {text}")

    @api.on.session_start
    def start(_: SessionStart, host: Host) -> None:
        threading.Thread(target=watch, args=[host], daemon=True).start()

    api.on.session_end(lambda _, host: ended.set())


def prompt_customizer(api: Api) -> None:
    advice = {"bash": "Quote paths in bash.", "grep": "Prefer grep to bash."}

    @api.on.first_request
    def guide(_: FirstRequest, host: Host) -> Instructions:
        skills = [f"Mind {one.name}." for one in host.commands() if one.source == "skill"]
        return Instructions(" ".join([*filter(None, map(advice.get, host.tools())), *skills]))


def system_prompt_header(api: Api) -> None:
    api.on.agent_start(lambda _, host: host.set_status(f"{len(host.system_prompt())} characters"))


def interactive_shell(api: Api) -> None:
    @api.on.shell_command
    def choose(shell: ShellCommand, host: Host) -> OnTerminal | None:
        wanted = shell.command.split()[0] in ("vim", "less", "read")
        return OnTerminal(refusal="It needs a terminal.") if wanted else None


def dynamic_resources(api: Api) -> None:
    api.provide("skills", "resources/tidy")
    api.provide("templates", "resources/review.md")
    api.provide("themes", "resources/mine.json")
    api.command("wear", "Use a theme")(
        lambda name, host: host.notify(host.set_theme(name) or "Worn.")
    )


def setup(api: Api) -> None:
    for port in input_transform, input_transform_streaming, send_user_message, file_trigger:
        port(api)
    for port in prompt_customizer, system_prompt_header, interactive_shell, dynamic_resources:
        port(api)
