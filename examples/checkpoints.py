"""Note the state of git's tracked files at each prompt, and offer it back at /fork and /tree."""

from pi_extkit import Api, Entry, Host, Leaving, Prompt, Veto


class Checkpoint(Entry):
    commit: str = ""


def snapshot(host: Host) -> str:
    """Return a commit that holds the files as they are. No branch, index or file changes."""
    changed = host.execute("git", "stash", "create")
    if not changed.ok:
        return ""
    return changed.stdout.strip() or host.execute("git", "rev-parse", "HEAD").stdout.strip()


def setup(api: Api) -> None:
    checkpoints = api.entries("checkpoint", Checkpoint)

    @api.on.prompt
    def note(_: Prompt, host: Host) -> None:
        if (commit := snapshot(host)) != checkpoints.latest().commit:
            checkpoints.append(Checkpoint(commit=commit))

    @api.on.leaving
    def offer(leaving: Leaving, host: Host) -> Veto | None:
        then = leaving.point and checkpoints.at(leaving.point).commit
        if not then or host.execute("git", "diff", "--quiet", then).exit_code != 1:
            return None
        if not host.agrees("Put the tracked files back as they were at that prompt?"):
            return None
        if now := snapshot(host):  # Only changes make a commit that the stash takes.
            host.execute("git", "stash", "store", "--message", "before a checkpoint", now)
        restored = host.execute("git", "restore", "--source", then, ":/")
        if restored.ok:
            return None
        host.notify(f"The files were not restored: {restored.problem or restored.stderr}", "error")
        return Veto()
