"""Put a command's output into a prompt: `why does !{git status -s} list these?`"""

import re

from pi_extkit import Api, Host, Prompt, Reword, Taken

COMMAND = re.compile(r"!\{([^{}\n]+)\}")


def setup(api: Api) -> None:
    @api.on.prompt
    def expand(prompt: Prompt, host: Host) -> Reword | Taken | None:
        outputs = {}
        for command in dict.fromkeys(COMMAND.findall(prompt.text)):
            done = host.execute(host.session.shell or "sh", "-c", command)
            if not done.ok:
                cause = done.problem or done.stderr.strip() or f"exit code {done.exit_code}"
                host.notify(f"Not sent, because `{command}` failed: {cause}", "warning")
                host.return_text(prompt.text)
                return Taken()
            outputs[command] = done.stdout.strip() or "(no output)"
        return (
            Reword(COMMAND.sub(lambda found: outputs[found[1]], prompt.text)) if outputs else None
        )
