# lock.py
from collections.abc import Iterator
from pathlib import Path

from pi_extkit import Api, Badge, Binding, Block, Editor, EditorWrapper, Entry, Host, ToolCall


class Locks(Entry):
    names: list[str] = []


def setup(api: Api) -> None:
    locks = api.entries("lock", Locks)  # Stored in the session; follows its branches.

    @api.command("lock", "Keep the model from editing a file")
    def lock(name: str, host: Host) -> None:
        locks.append(Locks(names=[*locks.latest().names, name]))
        host.notify(f"Locked {name}.")

    @api.on.tool_call.when(lambda: locks.latest().names)
    def protect(call: ToolCall, host: Host) -> Block | None:
        if call.name in ("edit", "write"):
            name = Path(str(host.tool_input(call)["path"])).name
            if name in locks.latest().names:
                return Block(f"The user has locked {name}.")
        return None

    class Keys(EditorWrapper):
        def bindings(self) -> Iterator[Binding]:
            yield Binding("f6", self.unlock)

        def badge(self) -> Badge | None:
            return Badge("┤lock├─", "files are locked") if locks.latest().names else None

        def unlock(self, editor: Editor, host: Host) -> bool:
            locks.append(Locks())
            return True

    api.wrap_editor(Keys())
