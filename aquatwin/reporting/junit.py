"""junit.xml: runs as a CI server shows them, with a test for each expectation."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from aquatwin.core.storage.files import replacing
from aquatwin.reporting.summary import Summary
from aquatwin.reporting.wording import readable

JUNIT_FILE = "junit.xml"

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def write_junit(folder: Path, summaries: Sequence[Summary]) -> None:
    root = Element("testsuites", name="aquatwin")
    root.extend(map(_suite, summaries))
    for element in (root, *root):
        element.attrib |= {
            key: str(len(element.findall(f".//{tag}"))) for key, tag in _COUNTED.items()
        }
    indent(root)
    with replacing(folder / JUNIT_FILE) as partial:
        ElementTree(root).write(partial, "utf-8", xml_declaration=True)


def _suite(summary: Summary) -> Element:
    name = _NOT_XML.sub("?", summary.scenario or summary.command)
    suite = Element("testsuite", name=name, time=str(summary.wall_time_s))

    def add(test: str, trouble: str | None, message: str) -> None:
        case = SubElement(suite, "testcase", classname=name, name=test)
        if trouble:
            SubElement(case, trouble, message=_NOT_XML.sub("?", message))

    add("ends as expected", None if summary.aborted is None else "error", summary.aborted or "")
    if summary.losses:
        add("is stored whole", "error", "; ".join(summary.losses))
    if summary.verdict is not None:
        unjudged = "failure" if summary.verdict == "inconclusive" else None
        add("reaches a verdict", unjudged, "too little of the net could be judged")
    for expected in summary.expectations:
        trouble = {"missed": "failure", "not scored": "skipped"}.get(expected.status)
        found = expected.reason or readable(expected.value)
        add(expected.metric, trouble, f"{found}, expected {expected.bounds}")
    return suite
