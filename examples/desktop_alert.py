"""Get a desktop notification when the agent has finished. The terminal has to support them."""

from pi_extkit import Api, Host, Idle


def setup(api: Api) -> None:
    @api.on.idle
    def alert(idle: Idle, host: Host) -> None:
        title = f"pi: {host.session_name or host.session.cwd.name}"
        if idle.outcome == "error":
            host.alert(title, idle.error)
        elif idle.outcome == "completed" and idle.worked and (reply := next(host.replies(), None)):
            host.alert(title, reply.text.strip().partition("\n")[0] or "Done.")
