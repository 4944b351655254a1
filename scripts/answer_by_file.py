#!/usr/bin/env python3
"""Serves chat requests from a folder, so that a model with no API can answer them.

Each request is written to FOLDER/KIND-HASH.txt, and waits for FOLDER/KIND-HASH.json, which holds the reply.
Give the printed address as OAI_BASE_URL, and raise llm.concurrency and llm.timeout_seconds.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

KINDS = ("names", "claims", "entailment", "contradiction", "summaries")


def read_reply(path: Path) -> str | None:
    """None until the file is whole."""
    try:
        return json.dumps(json.loads(path.read_text()))
    except (OSError, ValueError):
        return None


def answer(request: dict[str, Any], folder: Path, kinds: list[str]) -> dict[str, str]:
    kind = request["response_format"]["json_schema"]["name"]
    prompt = "\n".join(message["content"] for message in request["messages"])
    stem = folder / f"{kind}-{hashlib.sha256(prompt.encode()).hexdigest()[:8]}"
    if kind in kinds:
        stem.with_suffix(".txt").write_text(prompt)
    while (reply := read_reply(stem.with_suffix(".json"))) is None:
        if kind not in kinds:
            return {"refusal": f"{kind} are not asked for now"}
        time.sleep(1)
    return {"content": reply}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ask", nargs="*", choices=KINDS, default=KINDS, help="refuse the others that have no reply")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            message = answer(request, arguments.folder, arguments.ask)
            body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
