"""Data with known answers, and a browser that has no network."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from fourfold._present.page import vega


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
def tabs(browser):
    """One with scripts and one without. A new tab is a new process, which costs more than most tests."""
    return cache(lambda scripts: browser.new_context(offline=True, java_script_enabled=scripts).new_page())


@pytest.fixture
def opened(tabs, tmp_path, monkeypatch):
    """Opens a result's page, in place of the last. The test fails if the page logs anything or makes any request.

    Drawing takes most of the time, so only a test that looks at the `charts` has them drawn.
    """
    paths, listeners, complaints = [], [], []

    def open_page(result, *, width=1100, scripts=True, charts=False):
        paths.append(path := tmp_path / f"report{len(paths)}.html")
        with monkeypatch.context() as patch:
            if not charts:
                patch.setattr(vega, "script", lambda: "window.vegaEmbed = async () => ({});")
            result.save(path)
        assert path.stat().st_size < 2_000_000
        page = tabs(scripts)
        page.set_viewport_size({"width": width, "height": 800})
        for event, listener in {
            "console": lambda message: complaints.append(message.text),
            "pageerror": lambda error: complaints.append(str(error)),
            "request": lambda request: request.url in map(Path.as_uri, paths) or complaints.append(request.url),
        }.items():
            page.on(event, listener)
            listeners.append((page, event, listener))
        page.goto(path.as_uri())
        if scripts and page.locator("script").count():
            page.wait_for_selector(".plots[aria-busy=false]", state="attached")
        return page

    yield open_page
    for page, event, listener in listeners:
        page.remove_listener(event, listener)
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
