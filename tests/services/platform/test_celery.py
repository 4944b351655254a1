"""Celery's protocol, against Celery's own client."""

from __future__ import annotations

import json
import uuid
from datetime import datetime, timedelta, timezone

import pytest
from celery.exceptions import InvalidTaskError, NotRegistered, TaskRevokedError, TimeLimitExceeded
from harness import PATIENCE, QUEUE, TASK, Platform, wait_for
from held_model import HeldModel


def test_arguments_come_by_position_or_by_name(platform: Platform) -> None:
    scope = platform.ingest()
    platform.worker()
    fingerprint = {"repo_fingerprint": scope.repo_fingerprint}
    for args, kwargs in [(list(scope), {}), ([uuid.UUID(scope.project_id)], {**fingerprint, "user": "extra"})]:
        assert platform.celery.send_task(TASK, args, kwargs, queue=QUEUE).get(PATIENCE)["status"] == "completed"
    with pytest.raises(TypeError, match="missing the argument 'project_id'"):
        platform.celery.send_task(TASK, kwargs=fingerprint, queue=QUEUE).get(PATIENCE)
    platform.assert_ready(scope)


def test_priorities_eta_and_expiry_are_kept(platform: Platform) -> None:
    scope = platform.ingest()
    expired = platform.send(scope, expires=0.001)
    sent = {priority: platform.send(scope, priority=priority) for priority in (9, 3, 0, 7)}
    worker = platform.worker()
    with pytest.raises(TaskRevokedError, match="expired"):
        expired.get(PATIENCE)
    sent[9].get(PATIENCE)
    eta = datetime.now(timezone(timedelta(hours=5))) + timedelta(seconds=2)
    later = platform.send(scope, eta=eta)
    later.get(PATIENCE)
    started = worker.log("the task started")
    assert [line["span"]["task_id"] for line in started] == [*(sent[key].id for key in sorted(sent)), later.id]
    assert datetime.fromisoformat(started[-1]["timestamp"]) >= eta
    assert later.date_done >= eta


def test_bad_messages_are_set_aside_and_the_worker_goes_on(platform: Platform) -> None:
    scope = platform.ingest()
    junk = [
        b"",
        b"\xff\x00",
        b"[]",
        b"{}",
        b'{"body": "!", "headers": 3}',
        b'{"a":' * 5000,
        b'{"a": NaN}',
        b"7" * 2**21,
    ]
    platform.redis.lpush(QUEUE, *junk)
    unknown = platform.celery.send_task("tasks.other", queue=QUEUE)
    pickled = platform.send(scope, serializer="pickle")
    worker = platform.worker()
    with pytest.raises(NotRegistered, match="tasks.other"):
        unknown.get(PATIENCE)
    with pytest.raises(InvalidTaskError, match="content type"):
        pickled.get(PATIENCE)
    platform.finish(scope)
    platform.assert_ready(scope)
    assert len(worker.log("a message was set aside")) == len(junk) + 2
    assert platform.redis.lrange(f"{QUEUE}.rejected", 2, -1) == junk[::-1]


def test_the_caller_hears_of_a_message_that_is_set_aside_unread(platform: Platform) -> None:
    scope, deep = platform.ingest(), json.loads("[" * 200 + "]" * 200)
    large = platform.celery.send_task(TASK, list(scope), {"padding": "x" * 2**20}, queue=QUEUE)
    odd = [platform.send(scope, headers={"odd": value}) for value in (float("nan"), deep, "\ud800")]
    nameless = platform.send(scope)
    envelope = json.loads(platform.redis.lpop(QUEUE))
    platform.redis.lpush(QUEUE, json.dumps({**envelope, "headers": {}}))
    platform.worker()
    platform.finish(scope)
    for sent in (large, *odd, nameless):
        assert sent.state == "FAILURE" and isinstance(sent.result, InvalidTaskError)
    platform.assert_ready(scope)


def test_ping_and_revoke_are_obeyed(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.hold()
    hostname = platform.worker(*model.flags).wait_for_line("ready")["hostname"]
    assert wait_for(lambda: platform.celery.control.ping(limit=1), "a pong") == [{hostname: {"ok": "pong"}}]
    running, waiting = platform.send(scope), platform.send(scope)
    model.wait_until_asked()
    assert (running.state, platform.status(scope)) == ("STARTED", "rag_processing")
    platform.celery.control.revoke(waiting.id, reply=True, limit=1, timeout=PATIENCE)
    platform.celery.control.revoke(running.id, terminate=True)
    platform.assert_failed(scope, "terminated")
    for result in (running, waiting):
        with pytest.raises(TaskRevokedError):
            result.get(PATIENCE)


def test_a_time_limit_fails_the_task(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.hold()
    platform.worker(*model.flags)
    with pytest.raises(TimeLimitExceeded):
        platform.send(scope, time_limit=1).get(PATIENCE)
    platform.assert_failed(scope, "time limit")


def test_linked_tasks_are_sent_in_a_form_that_kombu_reads(platform: Platform) -> None:
    scope = platform.ingest()
    platform.worker()
    extract = platform.celery.signature(TASK, scope, queue=QUEUE)
    (extract | platform.celery.signature("tasks.next", ["own"], queue="after")).delay()
    errback = platform.celery.signature("tasks.failed", queue="after")
    failing = platform.send(scope._replace(repo_fingerprint="git:none"), link_error=errback)
    with platform.celery.connection() as connection, connection.SimpleQueue("after") as queue:
        messages = [queue.get(timeout=PATIENCE) for _ in range(2)]
        for message in messages:
            message.ack()
    [(result, own), (failed_id,)] = (message.decode()[0] for message in messages)
    assert [message.headers["task"] for message in messages] == ["tasks.next", "tasks.failed"]
    assert (result["status"], own, failed_id) == ("completed", "own", failing.id)


def test_kombu_can_restore_what_a_dead_worker_held(platform: Platform, model: HeldModel) -> None:
    scope = platform.ingest()
    model.hold()
    worker, sent = platform.worker(*model.flags), platform.send(scope)
    model.wait_until_asked()
    worker.process.kill()
    worker.process.wait()
    with platform.celery.connection(transport_options={"visibility_timeout": 0}) as connection:
        connection.default_channel.qos.restore_visible(interval=1)
    assert [json.loads(raw)["headers"]["id"] for raw in platform.redis.lrange(QUEUE, 0, -1)] == [sent.id]
