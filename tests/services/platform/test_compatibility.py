"""The worker's side of the two promises, against what each release recorded (docs/compatibility.md)."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
import redis
from harness import ROOT, Platform, wait_for
from held_model import HeldModel
from released import extract_with_model, outputs

RELEASES = sorted(path for path in (ROOT / "tests/product/compatibility/releases").iterdir() if path.is_dir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
# Their values are what a client branches on.
CHOICES = ("status", "healthy", "message_type", "name", "container")


def breaks(released: Any, now: Any, path: str) -> Iterator[str]:
    if type(now) is not type(released):
        yield f"{path} was {released!r}, and is {now!r}"
    elif isinstance(released, dict):
        for key, value in released.items():
            yield from breaks(value, now[key], f"{path}.{key}") if key in now else [f"{path}.{key} is gone"]
    elif isinstance(released, list):
        if released and not now:
            yield f"{path} is empty"
        for item in now if released else []:
            yield from breaks(released[0], item, f"{path}[]")
    elif path.rpartition(".")[2] in CHOICES and now != released:
        yield f"{path} was {released!r}, and is {now!r}"


@each_release
def test_every_route_and_json_key_is_still_there(platform: Platform, release: Path) -> None:
    released = json.loads((release / "worker/outputs.json").read_text())
    assert list(breaks(released, outputs(platform, release), "")) == []


@each_release
def test_stored_answers_are_kept_and_not_paid_for_again(platform: Platform, model: HeldModel, release: Path) -> None:
    answers = json.loads((release / "worker/answers.json").read_text())
    paid_for = set((release / "worker/questions.txt").read_text().split())
    assert len(answers) == len(paid_for) > 0
    platform.redis.mset(answers)
    platform.assert_ready(extract_with_model(platform, release, *model.flags))
    assert [asked for asked in model.answered if hashlib.sha256(asked.encode()).hexdigest() in paid_for] == []
    assert platform.redis.mget(list(answers)) == [answer.encode() for answer in answers.values()]


def test_the_variables_that_no_other_scenario_sets_still_count(platform: Platform, model: HeldModel) -> None:
    server, database = platform.environment["REDIS_URL"].removesuffix("/0"), platform.environment["DATABASE_URL"]
    refused = platform.worker(
        "--queue=idle", NEO4J_USERNAME="nobody", DATABASE_URL=database.partition("?")[0], PGSSLMODE="verify-full"
    ).get("/health")
    assert not refused["neo4j"]["healthy"] and "certificate" in refused["postgres"]["error"]

    platform.worker(*model.flags, REDIS_URL=server, REDIS_DB="3", CELERY_RESULT_BACKEND=f"{server}/4")
    scope = platform.ingest(RELEASES[0] / "estate")
    result = f"celery-task-meta-{platform.send(scope).id}"
    with redis.Redis.from_url(f"{server}/3") as general, redis.Redis.from_url(f"{server}/4") as results:
        wait_for(lambda: b"SUCCESS" in (results.get(result) or b""), "the result in its own database")
        assert general.keys("shallflow:*:answer:*") and not platform.redis.keys("shallflow:*:answer:*")
