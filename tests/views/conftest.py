import shutil

import matplotlib
import pytest

import m21nets

matplotlib.use("agg")

BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def opening():
    return m21nets.analyze("example:bwv847-opening")


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    if not (path := next(found, None)):
        pytest.skip("needs Chromium or Chrome on the PATH")
    with playwright.sync_playwright() as driver:
        started = driver.chromium.launch(executable_path=path, args=BROWSER_FLAGS)
        yield started
        started.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page complains or asks for anything but that file."""
    context, complaints = browser.new_context(), []

    def open_page(path, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        own = (path.as_uri(), "data:")
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda r: r.url.startswith(own) or complaints.append(r.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert complaints == []
