import shutil
import subprocess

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
DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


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
    contexts, complaints = [], []

    def open_page(path, *, phone=False):
        contexts.append(browser.new_context(**(PHONE if phone else DESKTOP)))
        page = contexts[-1].new_page()
        own = (path.as_uri(), "data:", "blob:")
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda r: r.url.startswith(own) or complaints.append(r.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture
def printed():
    """Prints a page on A4, and gives the text that reached the paper."""
    if not (pdftotext := shutil.which("pdftotext")):
        pytest.skip("needs pdftotext on the PATH")

    def text_of(page):
        command = [pdftotext, "-layout", "-", "-"]
        done = subprocess.run(command, input=page.pdf(format="A4"), capture_output=True, check=True)
        return done.stdout.decode()

    return text_of
