"""Starts headless Chromium, for the page's tests and its benchmark."""
import os
import shutil
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, Iterator

MISSING = "the page is driven with chromium, chromium-driver and python3-selenium; install them"
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update"]
TIMEOUT_S = 60


def is_installed() -> bool:
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


@contextmanager
def browser(width: int, height: int) -> Iterator[Any]:
    """A Selenium driver, whose logs have the console and every request."""
    webdriver = import_module("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        yield driver


def wait_until(driver: Any, expression: str) -> Any:
    """The JavaScript expression's first true value."""
    deadline = time.monotonic() + TIMEOUT_S
    while not (value := driver.execute_script(f"return {expression}")):
        failure = driver.execute_script("return document.querySelector('.failure')?.textContent")
        assert not failure and time.monotonic() < deadline, failure or f"never true: {expression}"
        time.sleep(0.02)
    return value


def load(driver: Any, page: Path, fragment: str = "") -> float:
    """Returns the seconds from the start of loading until the page was drawn."""
    driver.get("about:blank")
    driver.get(f"{page.as_uri()}#{fragment}")
    return float(wait_until(driver, "performance.getEntriesByName('drawn')[0]?.startTime")) / 1000
