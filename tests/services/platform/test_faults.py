"""Workers that die, services that stop, and tasks that cannot succeed."""

from __future__ import annotations

import json
import shutil
import signal
import time
import urllib.error
import uuid

import pytest
from celery.exceptions import WorkerLostError
from harness import ARTIFACTS, PATIENCE, QUEUE, Platform, Scope, wait_for
from held_model import HeldModel

VISIBILITY_SECONDS = 4
SHORT = f"--set=worker.visibility_timeout_seconds={VISIBILITY_SECONDS}"
QUICK_RETRIES = ["--set=worker.retry_delay_seconds=0.1", "--set=worker.max_retries=2"]
ENDLESS_RETRIES = ["--set=worker.retry_delay_seconds=0.5", "--set=worker.max_retries=20"]


def test_a_killed_workers_task_finishes_elsewhere_without_paying_again(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.hold(after=3)
    first, sent = platform.worker(SHORT, *model.flags), platform.send(scope)
    model.wait_until_asked()
    wait_for(lambda: len(platform.redis.keys("shallflow:1:answer:*")) == 3, "the answers in Redis")
    first.process.kill()
    first.process.wait()
    model.release()
    platform.worker(SHORT, *model.flags)
    sent.get(PATIENCE)
    platform.assert_ready(scope)
    assert len(model.answered) == len(set(model.answered)) > 3


def test_a_task_that_kills_every_worker_fails(platform: Platform, model: HeldModel) -> None:
    scope, flags = platform.ingest(), [SHORT, "--set=worker.max_retries=0", *model.flags]
    model.hold()
    worker, sent = platform.worker(*flags), platform.send(scope)
    model.wait_until_asked()
    worker.process.kill()
    platform.worker(*flags)
    with pytest.raises(WorkerLostError):
        sent.get(PATIENCE)
    platform.assert_failed(scope, "died")


def test_a_task_that_outlasts_the_visibility_timeout_runs_once(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.hold()
    timeout = {"CELERY_BROKER_VISIBILITY_TIMEOUT": str(VISIBILITY_SECONDS)}
    workers = [platform.worker(*model.flags, **timeout) for _ in range(2)]
    sent = platform.send(scope)
    model.wait_until_asked()
    rival = platform.send(scope)
    time.sleep(2.5 * VISIBILITY_SECONDS)
    assert len(model.held) == 1
    model.release()
    rival.get(PATIENCE)
    platform.assert_ready(scope)
    started = [line["span"]["task_id"] for worker in workers for line in worker.log("the task started")]
    assert sorted(started) == sorted([sent.id, rival.id])


def test_a_worker_that_wakes_after_its_timeout_publishes_nothing(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.hold()
    sleeper, sent = platform.worker(SHORT, *model.flags), platform.send(scope)
    model.wait_until_asked()
    sleeper.process.send_signal(signal.SIGSTOP)
    model.release()
    platform.worker(SHORT, *model.flags)
    sent.get(PATIENCE)
    artifacts = platform.artifacts(scope)
    sleeper.process.send_signal(signal.SIGCONT)
    sleeper.wait_for_line("the task goes back to the queue")
    sleeper.process.terminate()
    sleeper.process.wait(PATIENCE)
    platform.assert_ready(scope)
    assert platform.artifacts(scope) == artifacts


@pytest.mark.parametrize("delay", ["a busy project", "a dead worker"])
def test_the_newest_task_of_a_project_sets_its_status_last(platform: Platform, model: HeldModel, delay: str) -> None:
    scope = platform.ingest()
    model.hold()
    first, running = platform.worker(SHORT, *model.flags), platform.send(scope)
    model.wait_until_asked()
    platform.worker(SHORT, *model.flags)
    failing = platform.send(scope._replace(repo_fingerprint="git:none"))
    wait_for(lambda: platform.redis.hlen("unacked") == 2, "the second task to wait")
    if delay == "a dead worker":
        first.process.kill()
    model.release()
    if delay == "a busy project":
        wait_for(lambda: first.log("the task succeeded"), "the first task")
    newest = platform.send(scope)
    newest.get(PATIENCE)
    platform.assert_ready(scope)
    ends = [event["task_id"] for event in platform.events(scope) if event["status"] in ("completed", "failed")]
    assert ends == [running.id, failing.id, newest.id]


def test_a_task_that_was_purged_or_is_not_yet_due_holds_nobody_up(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.hold()
    worker = platform.worker("--set=worker.shutdown_grace_seconds=0", *model.flags)
    platform.send(scope)
    model.wait_until_asked()
    worker.process.terminate()
    worker.process.wait(PATIENCE)
    assert platform.redis.delete(QUEUE) == 1
    platform.send(scope, countdown=3600)
    platform.worker()
    assert platform.finish(scope)["status"] == "completed"


def test_the_graph_of_an_ingest_that_was_killed_is_not_ready(platform: Platform) -> None:
    project, folder = str(uuid.uuid4()), platform.estate()
    ingest = platform.start("ingest", folder, "--project-id", project, "--set=worker.page_size=1")
    query = "MATCH (n:__CodeNode__ {project_id: $id}) RETURN n.repo_fingerprint AS fingerprint SKIP 50 LIMIT 1"
    [found] = wait_for(lambda: platform.cypher(query, id=project), "some of the nodes")
    ingest.kill()
    assert ingest.wait() == -signal.SIGKILL
    scope = Scope(project, found["fingerprint"])
    platform.worker()
    with pytest.raises(LookupError, match="has not finished"):
        platform.finish(scope)
    platform.assert_failed(scope, "is not whole")
    assert platform.artifacts(scope) == {}
    platform.finish(platform.ingest(folder, project))
    platform.assert_ready(scope)
    platform.cypher("MATCH (n {project_id: $id, kind: 'paragraph'}) WITH n LIMIT 1 DETACH DELETE n", id=project)
    with pytest.raises(LookupError, match="nodes that the repo index counts"):
        platform.finish(scope)


def test_sigterm_lets_a_task_finish_and_takes_no_other(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.hold()
    worker = platform.worker(f"--set=worker.shutdown_grace_seconds={PATIENCE}", *model.flags)
    running, waiting = platform.send(scope), platform.send(scope)
    model.wait_until_asked()
    worker.process.terminate()
    worker.wait_for_line("stopping: running tasks may finish")
    model.release()
    assert worker.process.wait(PATIENCE) == 0
    assert (running.state, waiting.state, platform.redis.llen(QUEUE)) == ("SUCCESS", "PENDING", 1)


def test_sigterm_returns_a_task_that_is_too_slow(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.hold()
    worker, sent = platform.worker("--set=worker.shutdown_grace_seconds=0.2", *model.flags), platform.send(scope)
    model.wait_until_asked()
    worker.process.terminate()
    assert worker.process.wait(PATIENCE) == 0
    assert (platform.redis.llen(QUEUE), platform.redis.keys("*:lease:*"), platform.redis.hlen("unacked")) == (1, [], 0)
    platform.worker("--set=worker.max_retries=0")
    sent.get(PATIENCE)
    platform.assert_ready(scope)


def test_an_unknown_project_and_an_empty_graph_fail_with_their_cause(platform: Platform) -> None:
    known = platform.ingest()
    platform.worker()
    for project_id in (str(uuid.uuid4()), "' OR ''='", "../" + known.project_id):
        scope = Scope(project_id, known.repo_fingerprint)
        with pytest.raises(LookupError, match="is unknown"):
            platform.finish(scope)
        assert [event["status"] for event in platform.events(scope)] == ["failed"]
    assert platform.status(known) == "active"
    other = platform.ingest(platform.estate() / "jcl")._replace(repo_fingerprint=known.repo_fingerprint)
    with pytest.raises(LookupError, match="no source code"):
        platform.finish(other)
    platform.assert_failed(other, "no source code")
    assert platform.artifacts(other) == {}


def test_a_query_that_postgres_refuses_does_not_hold_the_task_for_ever(platform: Platform) -> None:
    scope = platform.ingest()
    platform.sql("DROP TABLE project_repo_indexes")
    platform.worker(*QUICK_RETRIES)
    with pytest.raises(ConnectionError, match="project_repo_indexes"):
        platform.finish(scope)
    platform.assert_failed(scope, "Postgres")


def test_a_failed_gate_fails_the_project_and_leaves_the_artifacts(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.reply = "No."
    platform.worker(*model.flags)
    with pytest.raises(RuntimeError, match="Gate 1"):
        platform.finish(scope)
    event = platform.assert_failed(scope, "Gate 1")
    assert event["metrics"]["coverage"] < 0.9 and event["artifacts"].keys() == ARTIFACTS
    assert platform.artifact(scope, "validation.json")["gates"]["coverage"]["passed"] is False


def test_without_neo4j_a_task_is_retried_and_then_fails(platform: Platform) -> None:
    scope = platform.ingest()
    worker = platform.worker(*QUICK_RETRIES)
    platform.finish(scope)
    # The lock on the project's row holds the task just before it reads the graph.
    with platform.postgres() as lock:
        lock.execute("SELECT FROM projects FOR UPDATE")
        sent = platform.send(scope)
        wait_for(lambda: sent.state == "STARTED", "the task to start")
        with platform.services.stopped("neo4j"):
            lock.rollback()
            with pytest.raises(ConnectionError, match="Neo4j"):
                sent.get(PATIENCE)
            platform.assert_failed(scope, "Neo4j")
            health = worker.get("/health")
    assert [line["retries"] for line in worker.log("the task will be tried again")] == [0, 1]
    assert (health["status"], health["neo4j"]["healthy"], health["postgres"]["healthy"]) == ("degraded", False, True)
    platform.finish(scope)
    platform.assert_ready(scope)


def test_without_blob_storage_a_task_is_retried_and_then_fails(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.hold()
    worker, sent = platform.worker(*QUICK_RETRIES, *model.flags), platform.send(scope)
    model.wait_until_asked()
    with platform.services.stopped("blob"):
        model.release()
        with pytest.raises(ConnectionError, match="Blob storage"):
            sent.get(PATIENCE)
        platform.assert_failed(scope, "Blob storage")
        assert worker.get("/health/blob-storage")["healthy"] is False
    assert len(worker.log("the task will be tried again")) == 2
    assert len(model.answered) == len(set(model.answered))


def test_an_upload_that_stops_half_way_leaves_no_seal_and_a_retry_mends_it(platform: Platform) -> None:
    scope = platform.ingest()
    platform.worker(*ENDLESS_RETRIES)
    platform.finish(scope)
    blob = platform.blobs.get_blob_client("requirements-artifacts", "/".join([*scope, "validation.json"]))
    lease, sent = blob.acquire_lease(), platform.send(scope)
    wait_for(lambda: sent.state == "RETRY", "a retry")
    assert platform.status(scope) == "rag_processing" and "run-metadata.json" not in platform.artifacts(scope)
    lease.release()
    sent.get(PATIENCE)
    platform.assert_ready(scope)


def test_without_postgres_a_task_stays_unacknowledged_until_it_returns(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.hold()
    worker, sent = platform.worker(SHORT, *QUICK_RETRIES, *model.flags), platform.send(scope)
    model.wait_until_asked()
    with platform.services.stopped("postgres"):
        model.release()
        assert "Postgres" in worker.wait_for_line("waiting for a service")["cause"]
        assert (sent.state, platform.redis.hlen("unacked")) == ("STARTED", 1)
        assert worker.get("/health/postgres")["healthy"] is False
        with pytest.raises(urllib.error.HTTPError, match="503"):
            worker.get("/health/ready")
    sent.get(PATIENCE)
    platform.assert_ready(scope)
    assert len(worker.log("the task started")) == 1


@pytest.mark.parametrize("outage", ["short", "past the timeout", "with its data lost"])
def test_without_redis_a_task_finishes_when_it_returns(platform: Platform, model: HeldModel, outage: str) -> None:
    scope = platform.ingest()
    model.hold()
    worker = platform.worker(*model.flags, *([] if outage == "short" else [SHORT]))
    task_id = platform.send(scope).id
    model.wait_until_asked()
    with platform.services.stopped("redis"):
        model.release()
        worker.wait_for_line("waiting for a service" if outage == "short" else "the task goes back to the queue")
        assert platform.status(scope) == "rag_processing"
        assert worker.get("/health/celery")["healthy"] is False
        if outage == "with its data lost":
            shutil.rmtree(platform.services.folder / "redis")
    platform.connect()
    assert platform.celery.AsyncResult(task_id).get(PATIENCE)["status"] == "completed"
    platform.assert_ready(scope)
    assert len(worker.log("the task succeeded")) == 1


def test_tls_works_for_every_service_and_checks_the_certificate(platform: Platform) -> None:
    secure = json.loads(platform.services.run("env", "--tls", "--json"))
    worker = platform.worker(**secure)
    summary = platform.command("ingest", platform.estate(), "--project-id", uuid.uuid4(), "--enqueue", **secure)
    assert platform.celery.AsyncResult(summary["task_id"]).get(PATIENCE)["status"] == "completed"
    health = worker.get("/health/ready")
    assert health.pop("status") == "ok" and list(health.values()) == [{"healthy": True}] * 5
    assert worker.get("/version")["version"] in platform.command("--version")
    del secure["SSL_CERT_FILE"]
    health = platform.worker(**secure).get("/health")
    assert health.pop("status") == "degraded" and all("certificate" in probe["error"] for probe in health.values())


def test_the_separate_variables_work_and_no_password_is_shown(platform: Platform) -> None:
    scope, given = platform.ingest(), platform.environment
    password, blob = given["NEO4J_PASSWORD"], platform.blobs.credential
    with platform.postgres() as connection:
        connection.execute('DROP SCHEMA IF EXISTS "my app" CASCADE; CREATE SCHEMA "my app"')
        for table in ("projects", "project_repo_indexes"):
            connection.execute(f'ALTER TABLE {table} SET SCHEMA "my app"')
        port = str(connection.info.port)
    variables = dict.fromkeys(("DATABASE_URL", "CELERY_BROKER_URL", "CELERY_RESULT_BACKEND"), "") | {
        **{"POSTGRES_HOST": "localhost", "POSTGRES_PORT": port, "POSTGRES_USER": "shallflow"},
        **{"POSTGRES_PASSWORD": password, "POSTGRES_DB": "postgres", "POSTGRES_SCHEMA": "my app"},
        **{"REDIS_URL": given["REDIS_URL"].replace(f":{password}@", ""), "REDIS_PASSWORD": password},
        **{"AZURE_STORAGE_CONNECTION_STRING": "", "AZURE_STORAGE_BLOB_ENDPOINT": platform.blobs.url},
        **{"AZURE_STORAGE_ACCOUNT_NAME": blob.account_name, "AZURE_STORAGE_ACCOUNT_KEY": blob.account_key},
    }
    worker = platform.worker(**variables)
    platform.finish(scope)
    shown = worker.log_path.read_text() + b"".join(platform.artifacts(scope).values()).decode()
    assert password not in shown and blob.account_key not in shown
    wrong = "bm90LXRoZS1wYXNzd29yZA=="
    mistyped = {name: value.replace(password, wrong).replace(blob.account_key, wrong) for name, value in given.items()}
    locked_out = platform.worker(**mistyped)
    health = locked_out.get("/health")
    assert health.pop("status") == "degraded" and not any(probe["healthy"] for probe in health.values())
    locked_out.wait_for_line("waiting for a service")
    assert wrong not in json.dumps(health) + locked_out.log_path.read_text()
    unset = platform.try_command("worker", NEO4J_URI="")
    assert unset.returncode == 2 and "NEO4J_URI is not set" in unset.stderr
