"""Everyday tools keep their caches in a folder of plan mode's own.

So the project stays as it is, and nothing that runs outside plan mode loads what was written in it.
"""

import os
import re
import shlex
import shutil
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from clutch.paths import project_key, real

UNUSED_DAYS = 30
FOLDERS = {
    "RUFF_CACHE_DIR": "ruff",
    "MYPY_CACHE_DIR": "mypy",
    "BLACK_CACHE_DIR": "black",
    "PYLINTHOME": "pylint",
    "HYPOTHESIS_STORAGE_DIRECTORY": "hypothesis",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "npm_config_cache": "npm",
    "npm_config_logs_dir": "npm/_logs",
    "VITEST_FS_MODULE_CACHE_PATH": "vitest",
    "GOCACHE": "go",
    "GOLANGCI_LINT_CACHE": "golangci-lint",
    "STATICCHECK_CACHE": "staticcheck",
    "CARGO_TARGET_DIR": "cargo",
    "CARGO_BUILD_BUILD_DIR": "cargo",
    "CCACHE_DIR": "ccache",
    "CLANG_MODULE_CACHE_PATH": "clang",
}


def folder_for(project: Path) -> Path | None:
    """Make the project's cache folder, and remove those that have long been unused."""
    chosen = os.path.expanduser(os.environ.get("XDG_CACHE_HOME", ""))
    root = Path(chosen if os.path.isabs(chosen) else os.path.expanduser("~/.cache"), "pi-clutch")
    folder = root / project_key(project)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.touch()
        for other in root.iterdir():
            if time.time() - other.lstat().st_mtime > UNUSED_DAYS * 86_400:
                shutil.rmtree(other, ignore_errors=True)
    except OSError:
        return None
    return folder.resolve()


def variables(cache: Path, temporary: Path) -> dict[str, str]:
    pytest_cache = shlex.quote(f"cache_dir={cache / 'pytest'}")
    return {name: str(cache / folder) for name, folder in FOLDERS.items()} | {
        "TMPDIR": str(temporary),
        "TMPPREFIX": str(temporary / "zsh"),  # zsh's here-documents
        "PYTEST_ADDOPTS": f"$PYTEST_ADDOPTS -o {pytest_cache}",
        "COVERAGE_FILE": str(temporary / "coverage"),
        "GIT_OPTIONAL_LOCKS": "0",
        "UV_NO_SYNC": "1",
        "npm_config_update_notifier": "false",
        # A daemon would stay confined, and then serve the user's own builds.
        "GRADLE_OPTS": "$GRADLE_OPTS -Dorg.gradle.daemon=false",
    }


def java_variables(temporary: Path, shared: Collection[Path]) -> dict[str, str]:
    """Java ignores `TMPDIR`. It announces this option at each start, so it is set only at need."""
    usual = os.environ.get("TMPDIR", "/tmp") if sys.platform == "darwin" else "/tmp"
    option = shlex.quote(f"-Djava.io.tmpdir={temporary}")
    return {} if real(usual) in shared else {"JAVA_TOOL_OPTIONS": f"$JAVA_TOOL_OPTIONS {option}"}


def project_variables(project: Path, cache: Path) -> dict[str, str]:
    """Give `uv run` an empty environment for as long as the project has none."""
    name = "UV_PROJECT_ENVIRONMENT"
    if name in os.environ or not os.path.exists(f"{project}/pyproject.toml"):
        return {}
    has_environment = any(os.path.exists(f"{up}/.venv") for up in (project, *project.parents))
    return {} if has_environment else {name: str(cache / "venv")}


def build_records(project: Path, command: str) -> list[Path]:
    """Return the cache files of an incremental `tsc`, which no variable can move."""
    if not re.search(r"tsc\b|type-?check", command):
        return []
    with suppress(OSError):
        config = (project / "tsconfig.json").read_bytes()
        incremental = re.search(rb'^[^/\n]*"(incremental|composite)"\s*:\s*true', config, re.M)
        if incremental and not re.search(rb'^[^/\n]*"(outDir|tsBuildInfoFile)"', config, re.M):
            (project / "tsconfig.tsbuildinfo").touch(exist_ok=False)
    found = [*project.glob("*.tsbuildinfo"), *project.glob("*/*.tsbuildinfo")]
    plain = [file for file in found if file.is_file() and not file.is_symlink()]
    return [file.resolve() for file in plain if file.stat().st_nlink == 1]
