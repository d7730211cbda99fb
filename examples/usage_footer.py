"""A footer of one line: tokens, cost and context on the left, branch and model on the right."""

from pi_extkit import Api, Host, Span


def setup(api: Api) -> None:
    shown = True

    def draw(_: object, host: Host) -> None:
        if not shown or not host.session.interactive:
            host.set_footer()
            return
        used, model = host.usage(), host.model
        full = (used.context_tokens or 0) / (used.context_window or 1)
        branch = host.execute("git", "branch", "--show-current", read_only=True).stdout.strip()
        spent = f"{used.input_tokens + used.cached_tokens:,} in, {used.output_tokens:,} out"
        line = [
            Span(f"{spent}, ${used.cost:.2f} · ", "dim"),
            Span(f"{full:.0%} full", "warning" if full > 0.8 else "dim"),
            Span(f"{branch} " if branch else "", "accent", right=True),
            Span(model.id if model else "no model", "dim"),
        ]
        if shown:  # `/footer` may have run while git did.
            host.set_footer(line)

    api.on.session_start(draw)
    api.on.idle(draw)
    api.on.model_change(draw)

    @api.command("footer", "Switch between this footer and pi's")
    def toggle(line: str, host: Host) -> None:
        nonlocal shown
        shown = not shown
        draw(line, host)
