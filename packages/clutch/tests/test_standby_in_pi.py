"""A launcher that was started ahead of its command gives what one started for it does."""

from contextlib import suppress

import psutil

from clutch.wording import READ_ONLY
from pi_extkit.testing import Call, Keys, Reply

SAME = [
    'echo "$0 $# $SHLVL $PWD"; umask; ulimit -n; cat; yes | head -n1; ls /dev/fd; exit 3',
    "env | grep -v '^_=' | sort",
    "echo 'é😀 \"it' \\\n",
    "echo x > made; kill -9 $$",
    "echo \0 never",
    "",
]


class Planner:
    """One long run in plan mode, in which the test says when the model answers."""

    def __init__(self, workspace, **options):
        self.model = workspace.model
        self.model.script(Call("bash", command="true"))
        self.next = self.held()
        self.pi = workspace.start("go", "--disengaged", **options)
        self.model.request(2)

    def held(self):
        self.model.script(reply := Reply("all done", hold="start"))
        return reply

    def launchers(self):
        found = set()
        for child in psutil.Process(self.pi.process.pid).children():
            with suppress(psutil.Error):
                found |= {child.pid} if "stand_by" in " ".join(child.cmdline()) else set()
        return found

    def ready(self, count=1):
        return self.pi.until(lambda: len(found := self.launchers()) == count and found)

    def begin(self, *commands, **arguments):
        reply, self.next = self.next, self.held()
        reply.text = ""
        reply.calls = [Call("bash", command=command, **arguments) for command in commands]
        reply.release()

    def run(self, *commands, **arguments):
        number = len(self.model.requests) + 1
        self.begin(*commands, **arguments)
        return self.model.request(number).texts("tool")[-len(commands) :]


def test_it_gives_the_same_results_and_is_gone_when_the_agent_rests(workspace):
    workspace.env |= {"LANG": "C", "ODD.NAME": "a=b\nc"}
    planner = Planner(workspace)
    for command in SAME:
        (waiting,) = planner.ready()
        early = planner.run(command)
        assert psutil.pid_exists(waiting) == ("\0" in command)
        psutil.Process(pid := min(planner.ready())).kill()
        planner.pi.until(lambda pid=pid: not psutil.pid_exists(pid))
        late = planner.run(command)
        assert late == early or ("null bytes" in late[0] and "null bytes" in early[0])
    assert not (workspace.project / "made").exists()
    planner.ready()
    planner.next.release()
    planner.pi.see("all done")
    planner.pi.until(lambda: not planner.launchers())


def test_as_many_wait_as_a_reply_has_needed_and_each_is_confined_and_can_be_stopped(
    workspace, repository, program
):
    planner = Planner(workspace, program=program)
    planner.run(*["true"] * 6)
    waiting = planner.ready(4)
    closed = ["echo x > a.txt", "chmod 0 a.txt", f"kill -CONT {planner.pi.process.pid}", "rm a.txt"]
    assert all(answer.endswith(READ_ONLY) for answer in planner.run(*closed))
    assert not any(map(psutil.pid_exists, waiting))
    assert (repository / "a.txt").read_text() == "alpha\nbeta\n"

    waiting = planner.ready(4)
    assert "timed out" in planner.run("sleep 60", timeout=0.1)[0]
    assert len(waiting - planner.ready(4)) == 1

    waiting = planner.ready(4)
    planner.begin("sleep 60 & echo pid=$!.; wait")
    pi = planner.pi
    line = pi.until(lambda: next((line for line in pi.lines if line.startswith(" pid=")), None))
    sleeper = psutil.Process(int(line.strip(" pid=.")))
    assert waiting & {parent.pid for parent in sleeper.parents()}
    pi.press(Keys.ESCAPE)
    pi.see("Command aborted")
    pi.until(lambda: not any(map(alive, [*waiting, sleeper.pid])))


def test_none_outlives_a_pi_that_is_killed(workspace):
    planner = Planner(workspace)
    (waiting,) = planner.ready()
    planner.pi.process.kill()
    planner.pi.until(lambda: not alive(waiting))


def alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False
