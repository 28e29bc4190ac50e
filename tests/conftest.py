import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def english(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


@pytest.fixture
def write(tmp_path):
    """Writes a scratch file from text or bytes, and gives its path."""

    def write_file(content, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write_file


@pytest.fixture(scope="session")
def browser():
    """Chromium, or the installed Firefox if BROWSER_UNDER_TEST=firefox."""
    from playwright.sync_api import sync_playwright

    name = os.environ.get("BROWSER_UNDER_TEST", "chromium")
    program = next(filter(None, (shutil.which(name + suffix) for suffix in ("", "-browser", "-esr"))), None)
    assert program, f"These tests need {name} on the PATH."
    with sync_playwright() as playwright:
        options = {"channel": "moz-firefox"} if name == "firefox" else {"args": ["--disable-gpu"]}
        launched = playwright[name].launch(executable_path=program, **options)
        yield launched
        launched.close()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that drive the browser are slow, and go to one worker, which starts it once."""
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.slow)
            item.add_marker(pytest.mark.xdist_group("browser"))
