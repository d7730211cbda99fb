"""Registers the waiting list and the background jobs with the host."""

from typing import Annotated

from pydantic import Field, StrictInt

from cc_steer.background import REPORT, Background
from cc_steer.steering import INTERRUPTED, Steering
from pi_extkit import Api, KeyName, Settings


class SteerSettings(Settings):
    send_now_keys: tuple[KeyName, ...] = ("ctrl+enter", "alt+s")
    queue_keys: tuple[KeyName, ...] = ("alt+w",)
    background_keys: tuple[KeyName, ...] = ("ctrl+b",)
    job_output_megabytes: Annotated[StrictInt, Field(gt=0)] = 1000


def setup(api: Api) -> None:
    settings = api.settings(SteerSettings)
    api.start_on_demand()
    api.decide(api.on.session_start, api.on.receipt, api.on.idle, api.on.jobs_changed)

    background = Background(settings.background_keys, settings.job_output_megabytes * 10**6)
    api.wrap_editor(background)
    api.nudge(REPORT)
    api.command("background", "Let the running command go on in the background")(background.on_ask)
    api.command("jobs", "Show or stop a background command")(background.on_jobs)
    api.on.jobs_changed(background.on_change)
    api.on.session_start(background.on_start)

    steering = Steering(settings.send_now_keys, settings.queue_keys)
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
