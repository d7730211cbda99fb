"""Tell the model which rule files the project has, so that it reads those that apply."""

from pi_extkit import Api, FirstRequest, Host, Instructions

FOLDERS = ".claude/rules", ".cursor/rules"


def setup(api: Api) -> None:
    @api.on.first_request
    def list_rules(_: FirstRequest, host: Host) -> Instructions | None:
        root = host.session.cwd
        files = sorted(
            f"- {file.relative_to(root)}"
            for folder in FOLDERS
            for file in (root / folder).rglob("*")
            if file.suffix in (".md", ".mdc")
        )
        advice = "Before you work on what one of these files is about, read it and follow it:"
        return Instructions("\n".join([advice, *files])) if files else None
