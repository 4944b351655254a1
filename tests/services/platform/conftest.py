"""Fixtures. The tests empty and stop their services, so they never use the ones that a developer started."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import Platform, Services
from held_model import HeldModel


@pytest.fixture(scope="session")
def services() -> Iterator[Services]:
    """With SHALLFLOW_TEST_SERVICES set to a folder, they stay up there for the next run."""
    if kept := os.environ.get("SHALLFLOW_TEST_SERVICES"):
        yield Services(Path(kept))
        return
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o711)
        services = Services(Path(folder))
        try:
            yield services
        finally:
            services.run("remove")


@pytest.fixture
def platform(services: Services, tmp_path: Path) -> Iterator[Platform]:
    platform = Platform(services, tmp_path)
    yield platform
    platform.close()


@pytest.fixture
def model() -> Iterator[HeldModel]:
    model = HeldModel()
    yield model
    model.close()
