"""The scripted model's part: it reacts to each feature, and says what to try next."""

from clutch.plan.wording import CHANGED, COMMENTS, IMPLEMENT
from clutch.wording import REMINDER
from pi_extkit.testing import Call, Reply, Request

WORK = 'for n in $(seq 20); do echo "test $n passed"; [ -e "$HOME/hurry" ] && break; sleep 1; done'
TRY_STEERING = """I am a scripted model, and I will run the tests for 20 seconds. Meanwhile:

- Type a message and press **Enter**. It waits above the editor until the tests end.
- **↑** takes it back, and **Alt+Enter** keeps one for after the task.
- **Alt+S** (or **Ctrl+Enter**) interrupts me and sends it now.
- **Ctrl+B** lets the tests go on in the background."""
TRY_BANG = "Next, try bang: type `!ls` and press Enter."
TRY_CLUTCH = "Next, try clutch: press **Alt+E** (or type `/clutch`), and ask me for any change."
TRY_AGAIN = "Send any message to start again, or `/quit` to leave."
PLAN = """Neither my write tool nor my shell could change the project.

<plan>
# Add a greeting

Leave `README.md` as it is.

1. Put the greeting in `hello.txt`.
2. Translate it into twelve languages.
3. Check that the file ends with a newline.
</plan>

Press **Enter** to review the plan. There, **↓** and **5** comment on a step."""
REVISED = """I am scripted, so whatever you wrote, I have dropped the translations.

<plan>
# Add a greeting

Leave `README.md` as it is.

1. Put the greeting in `hello.txt`.
2. Check that the file ends with a newline.
</plan>

Press **Enter** again, and then **6** to see what has changed."""
WRITE = Call("write", path="hello.txt", content="Hello!\n")


def improvise(request: Request) -> Reply:
    texts, roles = request.texts(), [message["role"] for message in request.messages]
    if request.texts("user")[-1].endswith(REMINDER):
        if roles[-1] == "tool":
            return Reply(PLAN)
        if texts[-1].startswith(COMMENTS):
            return Reply(REVISED)
        redirect = Call("bash", command="echo 'Hello!' > hello.txt")
        return Reply("This is plan mode. I will try to write all the same.", [WRITE, redirect])
    last = texts[-1]
    if "to the background" in last and roles[-1] == "tool":
        return Reply("The tests go on, and I am free. `/jobs` shows them.")
    if last.startswith("Your background command"):
        return Reply(f"I was told that the background tests have ended.\n\n{TRY_BANG}")
    if roles[-1] == "tool":
        wrote = "hello.txt" in last
        return Reply(
            f"Done: I can write again. {TRY_AGAIN}" if wrote else f"All passed. {TRY_BANG}"
        )
    if "<user-message" in last:
        how = "You stopped me to say" if "stopped" in last[:20] else "While I worked, you said"
        said = " / ".join(last.partition("\n</user-message")[0].splitlines()[2:])
        return Reply(f"{how}: “{said}”.\n\n{TRY_BANG}")
    if last.startswith("The user ran"):
        return Reply(f"I saw your command and its output, with no prompt from you.\n\n{TRY_CLUTCH}")
    if last.startswith((IMPLEMENT, CHANGED)):
        return Reply("Implementing the plan.", [WRITE])
    return Reply(TRY_STEERING, [Call("bash", command=WORK)])
