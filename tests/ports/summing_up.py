"""The jobs of pi's examples that have a model read the conversation."""

from pi_extkit import Api, Compacting, Host, Summary


def qna(api: Api) -> None:
    @api.command("questions", "Put the last reply's questions in the editor")
    def questions(_: str, host: Host) -> None:
        host.return_text(host.ask_model(next(host.replies()).text, system="List the questions."))


def custom_compaction(api: Api) -> None:
    @api.on.compacting
    def summarise(compacting: Compacting, host: Host) -> Summary:
        system = f"Sum it all up. {compacting.instructions}".strip()
        return Summary(host.ask_model(host.transcript(), system=system, model="scripted/cheap"))


def trigger_compact(api: Api) -> None:
    @api.on.turn_end
    def watch(_: object, host: Host) -> None:
        if (host.usage().context_tokens or 0) > 100_000:
            host.compact()

    api.command("squeeze", "Compact now")(lambda focus, host: host.compact(focus))
    api.on.compacted(lambda ended, host: host.set_status(f"compaction {ended.outcome}"))


def setup(api: Api) -> None:
    for port in qna, custom_compaction, trigger_compact:
        port(api)
