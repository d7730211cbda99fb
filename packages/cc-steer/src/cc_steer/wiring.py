"""Registers the waiting list and the background jobs with the host."""

from typing import Annotated

from pydantic import Field, StrictBool, StrictInt

from cc_steer.background import MARKED_SECONDS, REPORT, Background
from cc_steer.beliefs import KIND, Beliefs, Believed
from cc_steer.listing import show_jobs
from cc_steer.steering import INTERRUPTED, Steering
from cc_steer.tool import JobsTool
from pi_extkit import Action, Api, Hint, KeyName, Settings


class SteerSettings(Settings):
    send_now_keys: tuple[KeyName, ...] = ("ctrl+enter", "alt+s")
    queue_keys: tuple[KeyName, ...] = ("alt+w",)
    background_keys: tuple[KeyName, ...] = ("ctrl+b",)
    background_after_seconds: Annotated[float, Field(ge=0, le=86_400, strict=True)] = 120
    job_output_megabytes: Annotated[StrictInt, Field(gt=0)] = 1000
    jobs_tool: StrictBool = True


def setup(api: Api) -> None:
    settings = api.settings(SteerSettings)
    api.start_on_demand()
    on = api.on
    api.decide(on.session_start, on.branch_change, on.receipt, on.idle, on.jobs_changed)
    api.describe_keys(
        Hint(settings.send_now_keys, "interrupt the agent and send your message now"),
        Hint(settings.background_keys, "move the running command to the background"),
        Hint((Action.FOLLOW_UP,), "hold a message or a command until the task is over"),
        Hint((Action.LEAVE_TOP, Action.DEQUEUE), "take waiting messages back to edit them"),
        Hint(settings.queue_keys, "edit, delete or move one waiting message"),
    )
    steering = Steering(settings.send_now_keys, settings.queue_keys)
    _set_up_jobs(api, settings, steering)
    _set_up_list(api, steering)


def _set_up_jobs(api: Api, settings: SteerSettings, steering: Steering) -> None:
    beliefs = Beliefs(api.entries(KIND, Believed))
    api.on.session_start.when(beliefs.any_running)(beliefs.on_branch)
    api.on.branch_change(beliefs.on_branch)

    after, limit = settings.background_after_seconds, settings.job_output_megabytes * 10**6
    background = Background(settings.background_keys, limit, after, beliefs)
    api.wrap_editor(background)
    api.nudge(REPORT)
    api.command("background", "Let the running command go on in the background")(background.on_ask)
    api.command("jobs", "Follow or stop a background command")(show_jobs)
    api.time_commands(MARKED_SECONDS, *filter(None, [after]))(background.on_aged)
    api.on.jobs_changed(background.on_change)
    api.on.session_start(background.on_start)
    api.on.boundary.when(lambda: background.unreported)(background.report)
    api.on.idle.when(lambda: background.unreported)(background.report)
    api.on.session_end.when(background.any_running)(background.on_end)

    tool = JobsTool(beliefs, lambda: steering.waiting.any_due())
    steering.on_change = tool.wake
    api.tool(setting="jobsTool")(tool.jobs)


def _set_up_list(api: Api, steering: Steering) -> None:
    api.wrap_editor(steering)
    api.line(INTERRUPTED, "Interrupted")
    api.command("queue", "Edit, delete or move a waiting message")(steering.on_queue)
    api.on.session_start(steering.on_start)
    api.on.user_input(steering.on_input)
    api.on.user_command(steering.on_input)
    api.on.receipt(steering.on_receipt)
    api.on.boundary.when(lambda: steering.waiting.any_due())(steering.on_boundary)
    api.on.idle.when(lambda: steering.waiting.messages)(steering.on_idle)
    api.on.session_end.when(lambda: steering.waiting.messages)(steering.on_end)
