"""A pytest plugin that skips whatever fails for want of a library that this install may lack.

So the suite runs as it is on hf-cws-lite, and without gensim. It cannot hide a library that the full install
forgot: test_installs.py checks those.
"""

import re
import subprocess
from importlib.util import find_spec

import pytest

from hf_cws.requirements import is_optional

_COMPLAINT = re.compile(r"(?:No module named '|This needs )(\w+)")


def _skip_if_missing(report, *more_evidence):
    if not report.failed:
        return
    # The report has the whole chain of exceptions; a command or a child process may have told only stderr.
    for library in _COMPLAINT.findall("".join([report.longreprtext, report.capstderr, *more_evidence])):
        if is_optional(library) and find_spec(library) is None:
            report.outcome, report.longrepr = "skipped", (report.fspath, 0, f"Skipped: needs {library}")
            return


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    _skip_if_missing(report := (yield))
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    if not (report := (yield)).failed:
        return report
    # A module that was collected in spite of such a line has it in the program of a child process.
    imports = re.findall(r"^(?:from|import) (\w+)", item.path.read_text("utf-8"), re.MULTILINE)
    # A finished subprocess keeps its stderr to itself.
    frames = call.excinfo.traceback if call.excinfo else ()
    values = (value for frame in frames for value in frame.locals.values())
    errors = [str(value.stderr) for value in values if isinstance(value, subprocess.CompletedProcess)]
    _skip_if_missing(report, *errors, *(f"No module named '{name}'" for name in imports))
    return report
