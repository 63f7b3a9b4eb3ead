"""One recording and its page, which the tests of the page share."""
import pytest

from page import Page


@pytest.fixture(scope="session")
def recording(record, workload, header, itt):
    return record(workload("page.c", flags=[*header, *itt.flags]))


@pytest.fixture(scope="session")
def whole(driver, recording):
    return Page(driver, recording)


@pytest.fixture
def page(whole):
    """Loaded, with nothing selected. The console must stay clean, and the network unused."""
    yield whole.open()
    assert whole.complaints() == []


@pytest.fixture(scope="session")
def line_of(sources):
    lines = (sources / "page.c").read_text().splitlines()
    return lambda case: next(number for number, text in enumerate(lines, 1)
                             if f"case: {case} " in text)
