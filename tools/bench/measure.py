"""Timing commands side by side, with every run's output checked."""

import hashlib
import os
import re
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterable, Optional

# Takes a run's standard output, and returns what is wrong with it or nothing.
Check = Callable[[bytes], str]


def fingerprint(lines: Iterable[bytes]) -> str:
    return hashlib.sha1(b"".join(lines)).hexdigest()


def expect_lines(lines: Iterable[str], ordered: bool = False) -> Check:
    def arrange(items: list[bytes]) -> list[bytes]:
        return items if ordered else sorted(items)

    wanted = arrange([line.encode() for line in lines])
    count, digest = len(wanted), fingerprint(wanted)

    def check(output: bytes) -> str:
        got = arrange(output.splitlines(keepends=True))
        if len(got) != count:
            return f"{len(got)} of {count} lines"
        return "" if fingerprint(got) == digest else "wrong text"

    return check


@dataclass
class Command:
    name: str
    words: list[str]
    check: Check
    environment: dict[str, str] = field(default_factory=dict)


@dataclass
class Timing:
    """Medians, in seconds. If `void` says why, the rest means nothing."""

    name: str
    void: str = ""
    process: float = 0.0
    inner: float = 0.0  # From dispatch to the end of the output.
    compiling: float = 0.0


def number_after(label: str, text: str) -> float:
    match = re.search(rf"\b{label} (\d+\.\d+)", text)
    return float(match[1]) if match else 0.0


def run_once(command: Command, folder: Path) -> Timing:
    output = folder / "output.txt"
    for stale in (output, folder / "result.bin"):
        stale.unlink(missing_ok=True)
    with output.open("ab") as sink:
        start = time.perf_counter()
        try:
            result = subprocess.run(command.words, stdout=sink, stderr=subprocess.PIPE, cwd=folder,
                                    env=os.environ | command.environment)
        except FileNotFoundError:
            return Timing(command.name, "not installed")
        seconds = time.perf_counter() - start
    errors = result.stderr.decode(errors="replace")
    named = re.search(r"^name (.*)", errors, re.MULTILINE)
    name = named[1] if named else command.name
    if result.returncode != 0:
        return Timing(name, f"exit {result.returncode}: {errors.strip()[-80:]!r}")
    inner = sum(number_after(label, errors) for label in ("seconds", "kernel", "output"))
    return Timing(name, command.check(output.read_bytes()), seconds, inner,
                  number_after("compiling", errors))


def race(commands: list[Command], folder: Path, rounds: int) -> list[Timing]:
    """Runs the commands in turn, so that they meet the same load, after a round to fill caches."""
    runs = [[run_once(command, folder)] for command in commands]
    for _ in range(rounds):
        for command, earlier in zip(commands, runs):
            if not earlier[-1].void:
                earlier.append(run_once(command, folder))
    return [
        each[-1] if each[-1].void else Timing(
            each[-1].name, "", statistics.median(run.process for run in each[1:]),
            statistics.median(run.inner for run in each[1:]),
            statistics.median(run.compiling for run in each[1:]))
        for each in runs
    ]


def report(label: str, ours: Timing, peer: Timing, inner: bool = False,
           faster: Optional[float] = None, within: Optional[float] = None) -> None:
    """Prints one row. The target is to be `faster` times faster, or `within` times the time."""
    if ours.void or peer.void:
        failed = ours if ours.void else peer
        print(f"{label:<42} not measured: {failed.name}: {failed.void}", flush=True)
        return
    mine, theirs = (ours.inner, peer.inner) if inner else (ours.process, peer.process)
    verdict = f"{theirs / mine:6.2f}x faster" if faster else f"{mine / theirs:6.2f}x the time"
    if faster:
        verdict += f"    target {faster:g}: {'met' if theirs >= faster * mine else 'MISSED'}"
    if within:
        verdict += f"  target {within:g}: {'met' if mine <= within * theirs else 'MISSED'}"
    print(f"{label:<42}{mine * 1e3:11.4f} ms  {peer.name[:28]:<28}{theirs * 1e3:11.4f} ms",
          verdict, flush=True)
