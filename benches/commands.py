"""Builds the release binaries once, and runs them."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


@cache
def executable(kind: str, name: str) -> str:
    """A target of this workspace. `SHALLFLOW_BIN` and `OPERATORS_BENCH` name ones that are already built."""
    if built := os.environ.get(f"{name}_{kind}".upper()):
        return built
    command = ["cargo", "build", "--release", f"--{kind}", name, "--message-format", "json-render-diagnostics"]
    messages = map(json.loads, subprocess.check_output(command, cwd=ROOT, text=True).splitlines())
    return str(
        next(item["executable"] for item in messages if item.get("executable") and kind in item["target"]["kind"])
    )


def shallflow(*arguments: object) -> str:
    return subprocess.check_output([executable("bin", "shallflow"), *map(str, arguments)], text=True)


def operators_bench(mode: str, request: object) -> Any:
    return json.loads(
        subprocess.check_output([executable("bench", "operators"), mode], input=json.dumps(request).encode())
    )
