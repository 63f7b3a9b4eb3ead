"""Starts Debian's Firefox, headless, for the page's tests under HOTWAIT_BROWSER=firefox."""
import os
import shutil
from contextlib import contextmanager

import pytest
from conda_forge import conda_prefix
from selenium import webdriver
from selenium.webdriver.firefox.service import Service

from harness import BUILD


@contextmanager
def browser(width, height):
    """Debian has no geckodriver, so that comes from conda-forge."""
    program = shutil.which("firefox-esr")
    prefix = program and conda_prefix(BUILD / "geckodriver", "geckodriver")
    if not prefix:
        pytest.skip("install firefox-esr and micromamba")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    service = Service(str(prefix / "bin/geckodriver"), log_path=os.devnull)
    with webdriver.Firefox(service=service, options=options) as driver:
        frame = driver.execute_script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        driver.set_window_size(width + frame[0], height + frame[1])
        yield driver
