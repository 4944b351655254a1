"""The services as they are deployed: behind a pooler, with directories, and with the TLS options of Python."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import neo4j
import psycopg
import pytest
import redis
from go_between import hierarchical, under_another_name
from harness import ESTATE, PATIENCE, TASK, Platform, Scope, wait_for
from held_model import HeldModel

QUICK_RETRIES = ["--set=worker.retry_delay_seconds=0.1", "--set=worker.max_retries=1"]
PROJECT = "0f0e7d52-6a41-4a0c-b7d3-5c2f9e1a8b64"


@pytest.fixture
def pooled(platform: Platform) -> Iterator[str]:
    """The address of PgBouncer, in transaction mode."""
    yield json.loads(platform.services.run("start", "pgbouncer", "--json"))["DATABASE_URL"]
    platform.services.run("stop", "pgbouncer")


@pytest.fixture
def secure(platform: Platform) -> dict[str, str]:
    """The addresses with TLS. The system does not know their authority."""
    variables: dict[str, str] = json.loads(platform.services.run("env", "--tls", "--json"))
    del variables["SSL_CERT_FILE"]
    return variables


@pytest.fixture
def stranger(tmp_path: Path) -> Path:
    """An authority that signed no server's certificate."""
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=stranger"]
    files = ["-keyout", tmp_path / "stranger.key", "-out", tmp_path / "stranger.crt"]
    subprocess.run([*request, *files], check=True, capture_output=True)
    return tmp_path / "stranger.crt"


def test_ingest_and_the_worker_run_behind_pgbouncer(platform: Platform, pooled: str, model: HeldModel) -> None:
    platform.sql('DROP SCHEMA IF EXISTS "Pooled app" CASCADE')
    platform.sql('CREATE SCHEMA "Pooled app"')
    variables = {"DATABASE_URL": pooled, "POSTGRES_SCHEMA": "Pooled app"}
    summary = platform.command("ingest", ESTATE, "--project-id", PROJECT, **variables)
    scope = Scope(PROJECT, summary["repo_fingerprint"])
    workers = [platform.worker("--set=worker.max_retries=0", *model.flags, **variables) for _ in range(2)]
    model.hold()
    sent = [platform.send(scope) for _ in range(3)]
    model.wait_until_asked()
    # The pooler gives an outage the same code as a refusal.
    with platform.services.stopped("postgres"):
        model.release()
        wait_for(lambda: any(worker.log("waiting for a service") for worker in workers), "the outage to be seen")
    assert [result.get(PATIENCE)["status"] for result in sent] == ["completed"] * 3
    assert platform.sql('SELECT status FROM "Pooled app".projects') == [("rag_ready",)]
    assert platform.sql("SELECT status FROM public.projects") == []
    assert platform.artifact(scope, "run-metadata.json")["repo_index"]["row_found"]
    assert workers[0].get("/health/postgres") == {"healthy": True}
    with psycopg.connect(pooled, autocommit=True) as other_client:
        left = "SELECT current_setting('search_path'), (SELECT count(*) FROM pg_prepared_statements)"
        assert {other_client.execute(left, prepare=False).fetchone() for _ in range(6)} == {('"$user", public', 0)}


def test_a_fault_that_no_wait_cures_ends_the_task(platform: Platform, pooled: str) -> None:
    scope, direct = platform.ingest(), platform.environment["DATABASE_URL"]
    password = platform.environment["NEO4J_PASSWORD"]
    faults = [
        ({"DATABASE_URL": f"{pooled}&options=-cgeqo%3Doff"}, "startup parameter"),
        ({"DATABASE_URL": pooled.replace("/postgres?", "/absent?")}, "no such database"),
        ({"DATABASE_URL": pooled.replace(password, "mistyped")}, "authentication failed"),
        ({"DATABASE_URL": direct.replace(password, "mistyped")}, "authentication failed"),
        ({"DATABASE_URL": direct.replace("disable", "verify-full")}, "certificate"),
        ({"POSTGRES_SCHEMA": "absent"}, '"projects" does not exist'),
    ]
    for variables, cause in faults:
        worker = platform.worker(*QUICK_RETRIES, **variables)
        with pytest.raises(ConnectionError, match=cause):
            platform.finish(scope)
        platform.wait_until_drained()
        assert platform.events(scope)[-1]["status"] == "failed" and worker.log("the project's status was not set")
        worker.process.kill()


def test_a_hierarchical_namespace_takes_a_second_run(platform: Platform) -> None:
    scope, endpoint = platform.ingest(), platform.blobs.url.rstrip("/")
    with hierarchical(endpoint) as own:
        connection = platform.environment["AZURE_STORAGE_CONNECTION_STRING"].replace(endpoint, own)
        for flags in (["--set=report.max_markdown_bytes=1000"], []):
            worker = platform.worker(*QUICK_RETRIES, *flags, AZURE_STORAGE_CONNECTION_STRING=connection)
            platform.finish(scope)
            platform.assert_ready(scope)
            assert any(name.startswith("requirements/") for name in platform.artifacts(scope)) == bool(flags)
            worker.process.kill()


def connects(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (redis.ConnectionError, psycopg.OperationalError, neo4j.exceptions.ServiceUnavailable):
        return False
    return True


def is_healthy(platform: Platform, service: str, **variables: str) -> bool:
    worker = platform.worker(**variables)
    health = worker.get(f"/health/{service}")
    worker.process.kill()
    assert health["healthy"] or "certificate" in health["error"].lower(), health
    return bool(health["healthy"])


def test_redis_tls_options_mean_what_they_do_in_python(
    platform: Platform, secure: dict[str, str], stranger: Path
) -> None:
    address, authority = secure["REDIS_URL"], platform.services.folder / "ca.crt"
    hashed = platform.folder / "authorities"
    hashed.mkdir()
    (hashed / "ca.pem").write_text(authority.read_text())
    subprocess.run(["openssl", "rehash", hashed], check=True)
    with under_another_name(address) as renamed:
        expected = {
            address: False,
            f"{address}?ssl_cert_reqs=required": False,
            f"{address}?ssl_cert_reqs=optional": False,
            f"{renamed}?ssl_cert_reqs=none": True,
            f"{address}?ssl_ca_certs={authority}&ssl_min_version=771": True,
            f"{address}?ssl_ca_certs={stranger}": False,
            f"{address}?ssl_ca_path={hashed}": True,
            f"{address}?ssl_ca_data={quote(authority.read_text())}": True,
            f"{renamed}?ssl_ca_certs={authority}": False,
            f"{renamed}?ssl_ca_certs={authority}&ssl_check_hostname=false": True,
            f"{renamed}?ssl_check_hostname=false": False,
        }
        assert {url: connects(redis.Redis.from_url(url).ping) for url in expected} == expected
        assert {url: is_healthy(platform, "redis", REDIS_URL=url) for url in expected} == expected
    assert is_healthy(platform, "redis", REDIS_URL=f"{address}?ssl_ca_certs={stranger}", SSL_CERT_FILE=str(authority))

    identity = f"ssl_certfile={authority.with_name('server.crt')}&ssl_keyfile={authority.with_name('server.key')}"
    platform.redis.config_set("tls-ca-cert-file", str(authority), "tls-auth-clients", "yes")
    try:
        broker = f"{address}?ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={authority}"
        assert not platform.worker(CELERY_BROKER_URL=broker).get("/health/celery")["healthy"]
        platform.worker(CELERY_BROKER_URL=f"{broker}&{identity}")
        assert platform.finish(platform.ingest())["status"] == "completed"
    finally:
        platform.redis.config_set("tls-auth-clients", "no")


def test_postgres_tls_modes_mean_what_they_do_in_python(
    platform: Platform, secure: dict[str, str], stranger: Path
) -> None:
    address, authority = secure["DATABASE_URL"].partition("?")[0], platform.services.folder / "ca.crt"
    with under_another_name(address) as renamed:
        expected = {
            f"{renamed}?sslmode=require": True,
            f"{renamed}?sslmode=require&sslrootcert={authority}": True,
            f"{renamed}?sslmode=require&sslrootcert={stranger}": False,
            f"{renamed}?sslmode=verify-ca&sslrootcert={authority}": True,
            f"{address}?sslmode=verify-ca&sslrootcert={stranger}": False,
            f"{address}?sslmode=verify-ca": False,
            f"{address}?sslmode=verify-full&sslrootcert={authority}": True,
            f"{renamed}?sslmode=verify-full&sslrootcert={authority}": False,
            f"{address}?sslrootcert=system": False,
        }
        assert {url: connects(lambda url=url: psycopg.connect(url).close()) for url in expected} == expected
        assert {url: is_healthy(platform, "postgres", DATABASE_URL=url) for url in expected} == expected
        trusted = {"SSL_CERT_FILE": str(authority)}
        assert is_healthy(platform, "postgres", DATABASE_URL=f"{address}?sslrootcert=system", **trusted)
        pinned = f"{address}?sslmode=verify-ca&sslrootcert={stranger}"
        assert not is_healthy(platform, "postgres", DATABASE_URL=pinned, **trusted)

        with psycopg.connect(platform.environment["DATABASE_URL"], autocommit=True) as connection:
            connection.execute(f"ALTER SYSTEM SET ssl_ca_file = '{authority}'")
            connection.execute("SELECT pg_reload_conf()")
        scope = platform.ingest()
        identity = f"sslcert={authority.with_name('server.crt')}&sslkey={authority.with_name('server.key')}"
        variables = {"DATABASE_URL": f"{renamed}?sslmode=verify-ca&{identity}", "TMPDIR": str(platform.folder)}
        platform.worker("--queue=own", PGSSLROOTCERT=str(authority), **variables)
        platform.celery.send_task(TASK, list(scope), queue="own").get(PATIENCE)
        assert ("/CN=localhost",) in platform.sql("SELECT client_dn FROM pg_stat_ssl")


def test_neo4j_accepts_any_certificate_only_with_ssc(platform: Platform, secure: dict[str, str]) -> None:
    credentials = ("neo4j", secure["NEO4J_PASSWORD"])
    with ExitStack() as stack:
        checked = stack.enter_context(under_another_name(secure["NEO4J_URI"]))
        unchecked = checked.replace("bolt+s:", "bolt+ssc:")
        for address, expected in {checked: False, unchecked: True}.items():
            driver = stack.enter_context(neo4j.GraphDatabase.driver(address, auth=credentials))
            assert connects(driver.verify_connectivity) == expected
            assert is_healthy(platform, "neo4j", NEO4J_URI=address) == expected
        platform.worker(NEO4J_URI=unchecked.replace("bolt+", "neo4j+"))
        summary = platform.command("ingest", ESTATE, "--project-id", PROJECT, "--enqueue", NEO4J_URI=unchecked)
        assert platform.celery.AsyncResult(summary["task_id"]).get(PATIENCE)["status"] == "completed"


def test_a_tls_option_that_is_not_honoured_is_refused_by_name(platform: Platform, secure: dict[str, str]) -> None:
    broker, database = secure["REDIS_URL"], secure["DATABASE_URL"].partition("?")[0]
    of_redis = ["ssl_ciphers=HIGH", "ssl_password=hush", "ssl_validate_ocsp=true", "ssl_cert_reqs=hush"]
    of_redis += ["ssl_min_version=772", "ssl_ca_certs=/absent", "ssl_keyfile=/absent"]
    of_postgres = ["sslcrl=/absent", "sslpassword=hush", "channel_binding=require", "sslmode=hush"]
    refused = [
        *(("CELERY_BROKER_URL", broker, option) for option in of_redis),
        ("CELERY_BROKER_URL", platform.environment["REDIS_URL"], "ssl_cert_reqs=required"),
        *(("DATABASE_URL", database, option) for option in of_postgres),
    ]
    for name, address, option in refused:
        done = platform.try_command(
            "ingest", ESTATE, "--project-id", PROJECT, "--enqueue", **{name: f"{address}?{option}"}
        )
        assert done.returncode == 2 and f"{name} is not valid: `{option.partition('=')[0]}`" in done.stderr
        assert "hush" not in done.stderr
