"""The jobs of pi's examples that change how it looks."""

import asyncio
from itertools import count, cycle

from pi_extkit import Api, Card, Host, SessionStart, Span


def custom_header(api: Api) -> None:
    api.on.session_start(lambda _, host: host.set_header(Span("(o_o)", "accent"), "my own pi"))
    api.command("plain-header", "Bring pi's header back")(lambda _, host: host.set_header())


def widget_placement(api: Api) -> None:
    api.on.session_start(lambda _, host: host.set_widget("over the editor"))
    api.on.session_start(lambda _, host: host.set_widget("under the editor", below=True))


def hidden_thinking_label(api: Api) -> None:
    api.command("thought", "Label thinking")(
        lambda text, host: host.set_thinking_label(text or None)
    )


def working(api: Api) -> None:
    api.on.session_start(lambda _, host: host.set_working("Toiling", frames=[Span("◆", "error")]))

    @api.command("spinner", "Choose the spinner's frames")
    def choose(frames: str, host: Host) -> None:
        host.set_working(frames=None if frames == "reset" else frames.split(), interval=0.05)


def titlebar_spinner(api: Api) -> None:
    @api.on.agent_start
    async def spin(_: object, host: Host) -> None:
        for frame in cycle("◐◓◑◒"):
            if not host.busy:
                break
            host.set_title(f"{frame} {host.session.cwd.name}")
            await asyncio.sleep(0.15)
        host.set_title(f"resting in {host.session.cwd.name}")


def system_theme(api: Api) -> None:
    script = 'tell app "System Events" to get dark mode of appearance preferences'

    async def follow(host: Host) -> None:
        last = ""
        while True:
            asked = await asyncio.to_thread(host.execute, "osascript", "-e", script, read_only=True)
            if (theme := "dark" if asked.stdout.strip() == "true" else "light") != last:
                host.set_theme(last := theme)
            await asyncio.sleep(0.3)

    tasks = []

    @api.on.session_start
    async def start(_: SessionStart, host: Host) -> None:
        tasks.append(asyncio.create_task(follow(host)))


def renderers(api: Api) -> None:
    api.nudge("report")

    @api.command("card", "Keep a note that the model does not see")
    def card(text: str, host: Host) -> None:
        host.show_card(Card([Span("note ", "accent"), text], details="the note's small print"))

    @api.command("report", "Tell the model of a problem")
    def report(text: str, host: Host) -> None:
        label = Card([Span("PROBLEM ", "error"), text], details="the report's small print")
        host.tell("report", text, label, turn=False)


def status_line(api: Api) -> None:
    turns, turn = count(1), 0

    @api.on.turn_start
    def began(_: object, host: Host) -> None:
        nonlocal turn
        turn = next(turns)
        host.set_status(Span("● ", "accent"), f"in turn {turn}")

    api.on.turn_end(lambda _, host: host.set_status(Span("✓ ", "success"), f"after turn {turn}"))


def setup(api: Api) -> None:
    for port in custom_header, widget_placement, hidden_thinking_label, working:
        port(api)
    for port in titlebar_spinner, system_theme, renderers, status_line:
        port(api)
