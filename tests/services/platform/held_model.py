"""A model that counts what it is asked, and can hold its replies so that a task stays in mid-run."""

from __future__ import annotations

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import wait_for

REPLY = {"claims": [], "summaries": [], "verdicts": [{"number": n, "verdict": "entailed"} for n in range(1, 41)]}


class HeldModel:
    def __init__(self) -> None:
        self.answered: list[str] = []
        self.held: list[str] = []
        self.reply = json.dumps(REPLY)
        self._allowance = float("inf")
        self._turn = threading.Condition()
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = answer(self.rfile.read(int(self.headers["Content-Length"])).decode())
                with suppress(OSError):
                    self.send_response(200)
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, format: str, *args: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.flags = ["--extractor=llm", f"--set=llm.base_url={address}", "--set=llm.model=held"]
        self.flags.append("--set=llm.concurrency=1")

    def _answer(self, request: str) -> bytes:
        with self._turn:
            if len(self.answered) >= self._allowance:
                self.held.append(request)
                self._turn.wait_for(lambda: len(self.answered) < self._allowance)
            else:
                self.answered.append(request)
        choice = {"message": {"role": "assistant", "content": self.reply}, "finish_reason": "stop"}
        return json.dumps({"choices": [choice]}).encode()

    def hold(self, after: int = 0) -> None:
        self._allowance = len(self.answered) + after

    def wait_until_asked(self, times: int = 1) -> None:
        wait_for(lambda: len(self.held) >= times, "a request to the model")

    def release(self) -> None:
        with self._turn:
            self._allowance = float("inf")
            self._turn.notify_all()

    def close(self) -> None:
        self.release()
        self._server.shutdown()
        self._server.server_close()
