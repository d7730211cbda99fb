"""Whether a folder holds the user's own work, as far as version control tells."""

import os
import subprocess
from pathlib import Path

# A folder that was open may hold a repository of the model's, so git must start no program.
_LIST = ("git", "-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "--")
_OTHERS = (".hg", ".svn", ".jj")
"""These systems are not asked, so all that lies in their checkouts counts."""


def holds_tracked_files(folder: Path) -> bool:
    """In doubt, it does. A repository's own files, and repositories just inside, count too."""
    if ".git" in folder.parts or any(folder.glob("*/.git/HEAD")):
        return True
    for top in folder, *folder.parents:
        if os.path.lexists(top / ".git"):
            if _lists_any(top, folder):
                return True
        elif any(os.path.isdir(top / name) for name in _OTHERS):
            return True
    return False


def _lists_any(top: Path, folder: Path) -> bool:
    plain = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            [*_LIST, folder], cwd=top, env=plain, capture_output=True, timeout=2, check=True
        )
    except OSError, subprocess.SubprocessError:
        return True
    return bool(done.stdout)
