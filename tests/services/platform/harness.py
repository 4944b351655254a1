"""The platform's side of the wire: stock clients for Celery and the four services."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import time
import urllib.request
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import neo4j
import psycopg
import redis
from azure.storage.blob import BlobServiceClient
from celery import Celery

ROOT = Path(__file__).parents[3]
BINARY = os.environ.get("SHALLFLOW") or str(ROOT / "target/debug/shallflow")
ESTATE = ROOT / "examples/estate"
TASK = "tasks.code_requirements.extract_requirements_task"
QUEUE = "code_requirements"
CHANNEL = "ui:ai_requirements_progress"
CONTAINER = "requirements-artifacts"
ARTIFACTS = {"requirements.md", "validation.json", "run-metadata.json"}
# Long enough for a loaded machine. A test that passes never waits this long.
PATIENCE = int(os.environ.get("SHALLFLOW_TEST_PATIENCE", "180"))
TABLES = """
    DROP TABLE IF EXISTS projects, project_repo_indexes;
    CREATE TABLE projects (id uuid PRIMARY KEY, status varchar(50), processed_pct float, updated_at timestamp);
    CREATE TABLE project_repo_indexes (
        id uuid PRIMARY KEY, project_id uuid, repo_fingerprint text, repo_index_json jsonb, content_sha256 text,
        created_by text, created_at timestamp, updated_at timestamp, UNIQUE (project_id, repo_fingerprint))"""

T = TypeVar("T")


class Scope(NamedTuple):
    project_id: str
    repo_fingerprint: str


def wait_for(probe: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


class Services:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, *arguments: str) -> str:
        environment = {**os.environ, "SHALLFLOW_SERVICES_DIR": str(self.folder)}
        command = [str(ROOT / "scripts/services"), *arguments]
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout

    @contextmanager
    def stopped(self, name: str) -> Iterator[None]:
        self.run("stop", name)
        try:
            yield
        finally:
            self.run("start", name)


class Worker:
    def __init__(self, flags: list[str], environment: dict[str, str], log: Path) -> None:
        self.log_path = log
        command = [BINARY, "worker", "--listen=127.0.0.1:0", "--workers=1", *flags]
        with log.open("w") as file:
            self.process = subprocess.Popen(command, env=environment, stderr=file)

    def log(self, message: str) -> list[dict[str, Any]]:
        """Every line must be JSON. The last may be half written."""
        lines = self.log_path.read_text().split("\n")[:-1]
        return [line for line in map(json.loads, lines) if line["message"] == message]

    def wait_for_line(self, message: str) -> dict[str, Any]:
        return wait_for(lambda: self.log(message), f"the log line {message!r}")[0]

    def processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def get(self, path: str) -> Any:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{self.wait_for_line('ready')['health']}{path}") as response:
            return json.load(response)


class Platform:
    def __init__(self, services: Services, folder: Path) -> None:
        self.services, self.folder = services, folder
        self.environment: dict[str, str] = json.loads(services.run("start", "--json"))
        self.workers: list[Worker] = []
        self.connect()
        self.redis.flushall()
        with self.postgres() as connection:
            connection.execute(TABLES)
        self.blobs = BlobServiceClient.from_connection_string(self.environment["AZURE_STORAGE_CONNECTION_STRING"])
        credentials = ("neo4j", self.environment["NEO4J_PASSWORD"])
        self.neo4j = neo4j.GraphDatabase.driver(self.environment["NEO4J_URI"], auth=credentials)

    def connect(self) -> None:
        address = self.environment["REDIS_URL"]
        self.redis: Any = redis.Redis.from_url(address)
        self.celery = Celery(broker=address, backend=address, set_as_current=False)
        self._subscription = self.redis.pubsub()
        self._subscription.subscribe(CHANNEL)
        self._subscription.get_message(timeout=PATIENCE)
        self._events: list[dict[str, Any]] = []

    def close(self) -> None:
        for worker in self.workers:
            worker.process.kill()
            worker.process.wait()
            print(worker.log_path.read_text()[-6000:])
        self.neo4j.close()
        self.celery.close()
        self._subscription.close()

    def start(self, *arguments: object, **variables: str) -> subprocess.Popen[bytes]:
        """A command that the caller ends."""
        environment = {"PATH": os.environ["PATH"], **self.environment, **variables}
        quiet = subprocess.DEVNULL
        return subprocess.Popen([BINARY, *map(str, arguments)], env=environment, stdout=quiet, stderr=quiet)

    def try_command(self, *arguments: object, **variables: str) -> subprocess.CompletedProcess[str]:
        environment = {"PATH": os.environ["PATH"], **self.environment, **variables}
        command = [BINARY, *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False, timeout=600)

    def command(self, *arguments: object, **variables: str) -> Any:
        done = self.try_command(*arguments, **variables)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if done.stdout.startswith(("{", "[")) else done.stdout

    def worker(self, *flags: str, **variables: str) -> Worker:
        log = self.folder / f"worker-{len(self.workers)}.log"
        self.workers.append(Worker(list(flags), {**self.environment, **variables}, log))
        self.workers[-1].wait_for_line("ready")
        return self.workers[-1]

    def estate(self, name: str = "estate") -> Path:
        return shutil.copytree(ESTATE, self.folder / name)

    def ingest(self, folder: Path = ESTATE, project_id: str | None = None) -> Scope:
        summary = self.command("ingest", folder, "--project-id", project_id or uuid.uuid4())
        return Scope(summary["project_id"], summary["repo_fingerprint"])

    def extract(self, folder: Path) -> Any:
        self.command("extract", folder, "--out", self.folder / "out")
        return json.loads((self.folder / "out/validation.json").read_text())

    def send(self, scope: Scope, **options: Any) -> Any:
        return self.celery.send_task(TASK, kwargs=scope._asdict(), queue=QUEUE, **options)

    def finish(self, scope: Scope) -> Any:
        return self.send(scope).get(timeout=PATIENCE)

    def events(self, scope: Scope) -> list[dict[str, Any]]:
        while message := self._subscription.get_message(timeout=0.1):
            self._events.append(json.loads(message["data"]))
        return [event for event in self._events if event["project_id"] == scope.project_id]

    def wait_until_drained(self) -> None:
        """Nothing is queued, unacknowledged, leased or in line."""

        def is_drained() -> bool:
            left = self.redis.pipeline().exists(QUEUE, "unacked", "unacked_index").keys("shallflow:1:lease:*")
            return not any(left.keys("shallflow:1:line:*").keys("shallflow:1:tags:*").execute())

        wait_for(is_drained, "an empty queue")

    def postgres(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.environment["DATABASE_URL"])

    def sql(self, query: str, *values: object) -> list[Any]:
        with self.postgres() as connection:
            cursor = connection.execute(query, values)
            return cursor.fetchall() if cursor.description else []

    def status(self, scope: Scope) -> str:
        return str(self.sql("SELECT status FROM projects WHERE id = %s", scope.project_id)[0][0])

    def cypher(self, query: str, **parameters: Any) -> list[dict[str, Any]]:
        return [record.data() for record in self.neo4j.execute_query(query, parameters).records]

    def artifacts(self, scope: Scope) -> dict[str, bytes]:
        container, prefix = self.blobs.get_container_client(CONTAINER), "/".join([*scope, ""])
        names = container.list_blob_names(name_starts_with=prefix) if container.exists() else []
        return {name.removeprefix(prefix): container.download_blob(name).readall() for name in names}

    def artifact(self, scope: Scope, name: str) -> Any:
        return json.loads(self.blobs.get_blob_client(CONTAINER, "/".join([*scope, name])).download_blob().readall())

    def assert_ready(self, scope: Scope) -> None:
        """The project is ready, and its artifacts are all there and of one run."""
        self.wait_until_drained()
        assert self.status(scope) == "rag_ready"
        assert ARTIFACTS <= self.artifacts(scope).keys()
        blobs = self.blobs.get_container_client(CONTAINER).list_blobs("/".join([*scope, ""]), include=["metadata"])
        runs = {(blob.metadata or {})["run_id"] for blob in blobs}
        assert runs == {self.artifact(scope, "run-metadata.json")["run_id"]}

    def assert_failed(self, scope: Scope, cause: str) -> dict[str, Any]:
        self.wait_until_drained()
        assert self.status(scope) == "rag_failed"
        last = self.events(scope)[-1]
        assert last["status"] == "failed" and cause in last["error"]
        return last


def leaves(validation: Any) -> list[Any]:
    """What must not depend on whether the code came from a folder or from the graph."""
    return [
        (
            [leaf[field] for field in ("id", "statement", "preconditions", "class")],
            [(place["file_path"], place["start_line"], place["end_line"]) for place in leaf["evidence"]],
        )
        for leaf in validation["requirements"]
    ]


def replace_in(path: Path, old: str, new: str) -> None:
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
