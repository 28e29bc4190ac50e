"""Data with known answers, and a browser that has no network."""

import os
import shutil
from importlib.resources import files

import numpy as np
import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def wdbc():
    return {"data": str(files("fourfold") / "_examples" / "wdbc.csv"), "positive": "malignant"}


@pytest.fixture(scope="session")
def marker():
    """The truth, and a score with ties."""
    random = np.random.default_rng(1)
    truth = random.random(300) < 0.3
    return truth, (random.normal(size=300) + 1.5 * truth).round(2)


@pytest.fixture(scope="session")
def odd_names():
    return [
        "</script><script>window.broken=1</script>",
        "<img src=x onerror=window.broken=1>",
        "=1+1",
        "a.b[0] \"c\" 'd' \\",
        "{{ 7*7 }} {name} $&",
        "<r>rich</r>",
        "__proto__",
    ]


@pytest.fixture(scope="session")
def browser():
    """Chromium, or the installed Firefox if BROWSER_UNDER_TEST=firefox."""
    name = os.environ.get("BROWSER_UNDER_TEST", "chromium")
    program = next(filter(None, (shutil.which(name + suffix) for suffix in ("", "-browser", "-esr"))), None)
    assert program, f"These tests need {name} on the PATH."
    with sync_playwright() as playwright:
        channel = {"channel": "moz-firefox"} if name == "firefox" else {}
        launched = playwright[name].launch(executable_path=program, **channel)
        yield launched
        launched.close()


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's page. The test fails if the page logs anything or makes any request."""
    contexts, complaints = [], []

    def open_page(result, *, width=1100, scripts=True):
        path = tmp_path / f"report{len(contexts)}.html"
        result.save(path)
        assert path.stat().st_size < 2_000_000
        contexts.append(
            browser.new_context(offline=True, java_script_enabled=scripts, viewport={"width": width, "height": 800})
        )
        page = contexts[-1].new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
        page.goto(path.as_uri())
        if scripts and page.locator("script").count():
            page.wait_for_selector(".plots[aria-busy=false]", state="attached")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture
def on_paper():
    """Lays a page out by its rules for print, as wide as A4 within its margins, in any browser."""

    def lay_out(page):
        page.set_viewport_size({"width": round(178 / 25.4 * 96), "height": 1000})
        page.evaluate(
            """() => { for (const { media } of document.styleSheets[0].cssRules)
                 if (media) media.mediaText = media.mediaText === "print" ? "all" : "not all" }"""
        )
        return page

    return lay_out
