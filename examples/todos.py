"""Give the model a to-do list, and see what is left above the editor. It follows /tree."""

from collections.abc import Iterator

from pi_extkit import Api, EditorWrapper, Entry, Host, Row


class Todos(Entry):
    items: tuple[tuple[str, bool], ...] = ()

    def __str__(self) -> str:
        numbered = enumerate(self.items, 1)
        lines = [f"{n}. [{'x' if done else ' '}] {text}" for n, (text, done) in numbered]
        return "\n".join(lines) or "The list is empty."


def setup(api: Api) -> None:
    todos = api.entries("todos", Todos)

    @api.tool(read_only=True)
    def todo(add: tuple[str, ...] = (), done: tuple[int, ...] = (), clear: bool = False) -> str:
        """Keep a to-do list for work of several steps. `done` takes numbers. Returns the list."""
        items = [*(() if clear else todos.latest().items), *((text, False) for text in add)]
        for number in done:
            if not 1 <= number <= len(items):
                raise ValueError(f"there is no item {number}")
            items[number - 1] = items[number - 1][0], True
        if add or done or clear:
            todos.append(Todos(items=tuple(items)))
        return str(todos.latest())

    @api.command("todos", "Show the whole to-do list")
    def show(_: str, host: Host) -> None:
        host.notify(str(todos.latest()))

    class Left(EditorWrapper):
        def rows(self) -> Iterator[Row]:
            left = [text for text, done in todos.latest().items if not done]
            yield from (Row(f"☐ {text}") for text in left[:5])

    api.wrap_editor(Left())
