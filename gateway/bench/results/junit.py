"""The verdict as JUnit XML, which CI servers show as tests."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gateway.bench.results.files import write_report
from gateway.bench.results.record import Result
from gateway.bench.results.summary import kind_names
from gateway.bench.results.verdict import Verdict
from gateway.bench.results.wording import variation
from gateway.terminal import printable


def write_junit(path: Path, results: Sequence[Result], verdict: Verdict) -> None:
    """A test for each check and each call. It has a failure or an error just when the verdict fails."""
    root = Element("testsuites", name="barge-in")
    checks = SubElement(root, "testsuite", name="acceptance")
    for check in verdict.checks:
        _case(checks, "acceptance", check.name, "system-out" if check.passed else "failure", [check.detail])
    calls = SubElement(root, "testsuite", name="calls")
    seen: dict[str, int] = {}
    kinds = kind_names(results)
    for result in results:
        name = f"{result.name} [{variation(result)}]".removesuffix(" []")
        seen[name] = seen.get(name, 0) + 1  # servers merge tests of one name
        # A fault that the thresholds allow must not turn a passing build red.
        outcome = "error" if result.error else "system-out" if verdict.passed else "failure"
        _case(
            calls,
            f"calls.{kinds.get(result.kind, 'all')}",
            name + f" #{seen[name]}" * (seen[name] > 1),
            outcome,
            result.faults,
        )
    for group in (checks, calls, root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            group.set(total, str(len(group.findall(f".//{tag}"))))
    indent(root)
    write_report(path, tostring(root, "utf-8", xml_declaration=True) + b"\n")


def _case(suite: Element, group: str, name: str, outcome: str, lines: Sequence[str]) -> None:
    case = SubElement(suite, "testcase", classname=printable(group), name=printable(name))
    if lines:
        message = {} if outcome == "system-out" else {"message": printable(lines[0])}
        SubElement(case, outcome, message).text = "\n".join(map(printable, lines))
