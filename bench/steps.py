"""Runs commands within a shared time limit, and keeps each one's output in a log."""

import contextlib
import math
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Outcome:
    name: str
    problem: str | None
    seconds: float
    output: str


def describe_cpu() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.partition(": ")[2] for line in lines if line.startswith("model name")), "an unknown model")
    return f"CPU: {len(os.sched_getaffinity(0))} logical cores of {model}"


class Steps:
    def __init__(self, logs: Path, seconds: float) -> None:
        logs.mkdir(parents=True, exist_ok=True)
        self.logs = logs
        self.started = time.monotonic()
        self.deadline = self.started + seconds
        self.outcomes: list[Outcome] = []
        self.running: set[int] = set()

    def run(
        self,
        name: str,
        command: Sequence[str | Path],
        limit: float = math.inf,
        environment: Mapping[str, str] | None = None,
    ) -> Outcome:
        """Several may run at once. One that outlasts `limit` seconds or the deadline fails."""
        log = self.logs / f"{name.replace(' ', '-')}.log"
        start = time.monotonic()
        problem = self._execute(command, log, min(limit, self.deadline - start), environment or {})
        return self._record(Outcome(name, problem, time.monotonic() - start, log.read_text(errors="replace")))

    def fail(self, name: str, problem: str) -> None:
        self._record(Outcome(name, problem, 0, ""))

    def report(self, findings: str) -> int:
        """Prints and keeps them with the verdict, and returns the exit status."""
        failed = [outcome.name for outcome in self.outcomes if outcome.problem]
        verdict = f"Failed: {', '.join(failed)}." if failed else "Every step passed."
        text = f"{findings}\n\n{verdict} It took {time.monotonic() - self.started:.0f} s.\n"
        (self.logs / "report.md").write_text(text)
        print(f"\n{text}This report and each step's output are in {self.logs}")
        return 1 if failed else 0

    @contextlib.contextmanager
    def stopping_on_error(self) -> Iterator[None]:
        """An exception, such as Ctrl-C's, ends the commands that other threads run."""
        try:
            yield
        except BaseException:
            self.deadline = 0
            for group in list(self.running):
                self._end(group)
            raise

    def _record(self, outcome: Outcome) -> Outcome:
        self.outcomes.append(outcome)
        verdict = f"FAILED, {outcome.problem}" if outcome.problem else "passed"
        lines = [f"{outcome.seconds:6.1f} s  {outcome.name}: {verdict}"]
        if outcome.problem:
            lines += [f"          {line[:200]}" for line in outcome.output.splitlines()[-12:]]
        print("\n".join(lines), flush=True)
        return outcome

    def _execute(
        self, command: Sequence[str | Path], log: Path, limit: float, environment: Mapping[str, str]
    ) -> str | None:
        with log.open("w") as output:
            if limit <= 0:
                return "no time was left to start it"
            try:
                # Its own process group lets a time-out end its children too.
                process = subprocess.Popen(
                    command,
                    stdout=output,
                    stderr=output,
                    env={**os.environ, "PYTHONUNBUFFERED": "1", **environment},
                    start_new_session=True,
                )
            except OSError as error:
                return f"cannot start {command[0]}: {error.strerror}"
        self.running.add(process.pid)
        try:
            status = process.wait(limit)
        except subprocess.TimeoutExpired:
            return f"stopped after {limit:.0f} s"
        finally:
            if process.poll() is None:
                self._end(process.pid)
                process.wait()
            self.running.discard(process.pid)
        return f"exit status {status}" if status else None

    @staticmethod
    def _end(group: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)
