"""`/jobs`: the list of jobs, and the reader that follows one."""

from cc_steer import reports
from pi_extkit import Host

CLOSE, STOP, PATH = "Close", "Stop the job", "Name its file"
ENDED = 20
"""This many ended jobs are listed."""


def show_jobs(_: str, host: Host) -> None:
    newest = [job for job in reversed(host.shell_jobs()) if job.state != "foreground"]
    jobs = [job for job in newest if not reports.is_over(job)]
    jobs += [job for job in newest if reports.is_over(job)][:ENDED]
    if not jobs:
        host.notify("There are no background jobs.")
        return
    if (picked := host.select("Background jobs", [reports.line(job, 44) for job in jobs])) is None:
        return
    job = jobs[picked]
    options = [CLOSE, *[STOP] * (not reports.is_over(job)), *[PATH] * job.saved]
    reading = host.read(reports.title(job), "", options, job=job.id)
    if reading and options[reading.option] == STOP:
        host.stop_job(job, reports.STOPPED_BY_USER)
    elif reading and options[reading.option] == PATH:
        host.notify(f"The output of {reports.brief(job)} is in {job.output}")
