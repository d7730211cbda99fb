"""The jobs of pi's examples that use git."""

from pi_extkit import Api, Host, Idle, Leaving, SessionEnd, Veto


def git(host: Host, *words: str) -> str:
    return host.execute("git", *words).stdout


def dirty_repo_guard(api: Api) -> None:
    @api.on.leaving
    def check(_: Leaving, host: Host) -> Veto | None:
        changed = git(host, "status", "--porcelain").splitlines()
        question = f"Uncommitted files: {len(changed)}. Go anyway?"
        return Veto() if changed and not host.agrees(question) else None


def merge_and_resolve(api: Api) -> None:
    @api.on.idle
    def merge(_: Idle, host: Host) -> None:
        if not git(host, "status", "--porcelain"):
            git(host, "pull", "--no-rebase", "--no-edit")
        markers = git(host, "diff", "--check").splitlines()
        if places := [line.rpartition(":")[0] for line in markers if "conflict marker" in line]:
            host.send(f"Resolve the conflicts at {', '.join(places)}.")


def auto_commit(api: Api) -> None:
    @api.on.session_end
    def commit(_: SessionEnd, host: Host) -> None:
        if reply := next(host.replies(), None):
            git(host, "add", "--all")
            git(host, "commit", "--message", reply.text.splitlines()[0])


def setup(api: Api) -> None:
    for port in dirty_repo_guard, merge_and_resolve, auto_commit:
        port(api)
    api.command("leave", "Exit")(lambda _, host: host.quit())
