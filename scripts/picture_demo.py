"""Take docs/pictures/demo.png. Needs the `test` extra, Chromium and a Chinese font, such as fonts-noto-cjk."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

PICTURE = Path(__file__).parent.parent / "docs" / "pictures" / "demo.png"
BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def served(*arguments: str) -> Iterator[str]:
    """The address of the demo that `python *arguments` starts."""
    command, environment = [sys.executable, "-u", *arguments], os.environ | {"PYTHONUTF8": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as server:
        try:
            addresses = (match[0] for line in server.stdout or () if (match := re.search(r"http://\S+", line)))
            if (address := next(addresses, None)) is None:
                raise RuntimeError("The demo did not start.")
            yield address
        finally:
            server.kill()


@contextmanager
def opened(address: str) -> Iterator[tuple[Page, list[str]]]:
    """The page in a browser, and the requests to anywhere else, which are stopped."""
    expect.set_options(timeout=120_000)  # The first words may wait for a compile.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=["--disable-gpu", "--disable-quic"])
        page = browser.new_page(viewport={"width": 1100, "height": 580}, device_scale_factor=1.5, locale="en-US")
        page.set_default_timeout(120_000)
        outside: list[str] = []
        page.on("request", lambda request: None if request.url.startswith(address) else outside.append(request.url))
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(address)
        expect(page.locator("#words .chip").first).to_be_visible()
        yield page, outside


if __name__ == "__main__":
    with served("-m", "hf_cws", "demo", *sys.argv[1:]) as address, opened(address) as (page, _):
        page.get_by_label("User words").fill("自然语言处理 nz")
        expect(page.locator("#words b", has_text="自然语言处理")).to_be_visible()
        page.get_by_label("User words").blur()
        page.screenshot(path=PICTURE, full_page=True)
