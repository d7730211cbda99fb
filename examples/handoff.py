"""`/handoff GOAL` has the model brief its successor, and opens a new session with that brief."""

from pi_extkit import Api, Host

ROLE = """You brief a colleague who takes over from this conversation and has not seen it.
Give the decisions, files and findings that the goal needs, then the goal. Write only the brief."""


def setup(api: Api) -> None:
    @api.command("handoff", "Go on in a new session, with only what a goal needs")
    def handoff(goal: str, host: Host) -> None:
        if not goal or not (story := host.transcript()):
            host.notify("Use /handoff GOAL once there is a conversation.", "warning")
            return
        host.set_status("writing the brief…")
        try:
            brief = host.ask_model(f"{story}\n\nThe goal: {goal}", system=ROLE)
        finally:
            host.set_status()
        if edited := host.edit("The new session begins with this", brief):
            host.new_session(edited, {})
