"""The jobs of pi's examples that are about the session."""

from pi_extkit import Api, Broadcast, Host, Leaving, Veto


def session_name(api: Api) -> None:
    @api.command("call-it", "Name the session, or show its name")
    def name(text: str, host: Host) -> None:
        if text:
            host.set_session_name(text)
        else:
            host.notify(f"It is called {host.session_name}.")


def bookmark(api: Api) -> None:
    @api.command("mark", "Label the last reply, or remove the last label")
    def mark(label: str, host: Host) -> None:
        id = next(host.replies()).id if label else list(host.bookmarks())[-1]
        host.set_bookmark(id, label or None)
        host.notify(f"Marks: {list(host.bookmarks().values())}")


def commands(api: Api) -> None:
    @api.command("which", "List commands", choices=["extension", "template", "skill"])
    def which(source: str, host: Host) -> None:
        found = [one for one in host.commands() if source in ("", one.source)]
        index = host.select("Commands", [f"/{one.name}: {one.description}" for one in found])
        if index is not None:
            host.notify(f"From {'/'.join(found[index].path.split('/')[-2:])}")


def timed_confirm(api: Api) -> None:
    @api.command("hurry", "Ask, but not for long")
    def hurry(seconds: str, host: Host) -> None:
        host.notify(f"Agreed: {host.agrees('Quick?', timeout=float(seconds))}")


def event_bus(api: Api) -> None:
    @api.subscribe("pong")
    def hear(news: Broadcast, host: Host) -> None:
        host.notify(f"Heard {news.data}")

    api.command("ping", "Publish")(lambda text, host: host.publish("ping", {"text": text}))


def model_status(api: Api) -> None:
    @api.on.model_change
    def show(_: object, host: Host) -> None:
        if model := host.model:
            host.set_status(f"now {model.id}, thinking {model.thinking}")


def confirm_destructive(api: Api) -> None:
    @api.on.leaving
    def confirm(leaving: Leaving, host: Host) -> Veto | None:
        return None if host.agrees(f"Really {leaving.reason}?") else Veto()


def setup(api: Api) -> None:
    for port in session_name, bookmark, commands, timed_confirm, event_bus, model_status:
        port(api)
    confirm_destructive(api)
