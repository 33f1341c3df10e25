"""The checks that every bridge must pass, simulated or on a real robot. See docs/checkup.md."""

from touchline.runtime.checkup.findings import Diagnosable, Finding, Verdict
from touchline.runtime.checkup.operator import Operator, Person
from touchline.runtime.checkup.suite import check_bridge

__all__ = ["Diagnosable", "Finding", "Operator", "Person", "Verdict", "check_bridge"]
