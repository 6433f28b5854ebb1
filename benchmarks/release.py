"""CPU time and peak memory of `score`, `export` and `analyze`, on simulated studies.

    python benchmarks/release.py [CHECKOUT] [--only usual large growth]

CHECKOUT is a clone of an earlier release, which is run beside this one on the same files.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

LISTS, EACH = 24_000, 30
LENGTHS = 40, 80, 160, 400


def write_typed(path: Path, lists: int, length: int = 16) -> None:
    """Lists without repeats, and timed responses in no order, of which 1 in 20 is misspelt."""
    import random

    from wordfreq import top_n_list

    rng = random.Random(0)
    words = [word for word in top_n_list("en", 9000)[2000:] if word.isalpha() and len(word) > 3]
    with path.open("w", encoding="utf-8") as file:
        file.write("subject,session,list,condition,trial_type,position,item,time\n")
        for number in range(lists):
            key = f"participant{number // 48},{number // 24 % 2 + 1},{number % 24 + 1},control"
            studied = rng.sample(words, length)
            file.writelines(f"{key},study,{at},{word},\n" for at, word in enumerate(studied, 1))
            for at, word in enumerate(rng.sample(studied, length * 5 // 8), 1):
                typed = word[:-1] + rng.choice("aeiou") if rng.random() < 0.05 else word
                file.write(f"{key},recall,{at},{typed},{4 * (at + rng.random()):.6f}\n")


def write_simulated(path: Path, lists: int) -> None:
    """TD learners' recalls of the default study's lists."""
    people = str(lists // EACH)
    run(path.parent, "", "simulate", "--rule", "td", "--participants", people, "--out", path.name)


def write_journals(study: Path, lists: int, release: str) -> None:
    """A demo study. The older release writes it, so that both can read it."""
    run(study.parent, release, "demo", study.name, "--participants", str(lists // EACH))


def run(folder: Path, release: str, *words: str) -> tuple[float, float]:
    """Seconds of CPU, and megabytes at the peak."""
    process = subprocess.Popen(
        [sys.executable, "-m", "recallab", *words],
        cwd=folder,
        # An earlier release would otherwise be charged for threads that only wait.
        env=os.environ | ({"PYTHONPATH": release, "OPENBLAS_NUM_THREADS": "1"} if release else {}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"recallab {' '.join(words)} failed")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit


def measure(label: str, folder: Path, release: str, *words: str, out: str = "") -> None:
    seconds, peak = run(folder, "", *words, "--out", f"new_{words[0]}{out}")
    line = f"{words[0]}, {label}: {seconds:.1f} s, {peak:.0f} MB"
    if release:
        before = run(folder, release, *words, "--out", f"old_{words[0]}{out}")
        line += f"; {seconds / before[0]:.2f} and {peak / before[1]:.2f} of the release's"
    print(line, flush=True)


def each_input(folder: Path, release: str, lists: int, commands: dict[str, str]) -> None:
    write_journals(folder / "journals", lists, release)
    inputs = [("journals", folder / "journals", [])]
    for name, write in ("typed", write_typed), ("simulated", write_simulated):
        (folder / name).mkdir()
        write(folder / name / "table.csv", lists)
        inputs.append((f"{name} table", folder / name, ["table.csv"]))
    for name, place, data in inputs:
        for command, out in commands.items():
            measure(f"{lists:,} lists, {name}", place, release, command, *data, out=out)


def usual(folder: Path, release: str) -> None:
    each_input(folder, release, 40 * EACH, {"analyze": ""})


def large(folder: Path, release: str) -> None:
    each_input(folder, release, LISTS, {"score": ".csv", "export": "", "analyze": ""})


def growth(folder: Path, release: str) -> None:
    for lists in LISTS, 10 * LISTS:
        write_simulated(folder / f"{lists}.csv", lists)
        measure(f"{lists:,} lists", folder, "", "analyze", f"{lists}.csv")
    for length in LENGTHS:
        write_typed(folder / "long.csv", 480, length)
        # 0.2.0 takes over six minutes on the longest.
        beside = release if length < LENGTHS[-1] else ""
        measure(f"480 lists of {length} words", folder, beside, "analyze", "long.csv")


def main() -> None:
    parts = {part.__name__: part for part in (usual, large, growth)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", nargs="?", default="")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    release = options.checkout and str(Path(options.checkout).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        # Each release compiles its models first.
        for number, one in enumerate({"", release}):
            run(Path(scratch), one, "demo", f"demo{number}", "--participants", "12")
        for name in options.only:
            Path(scratch, name).mkdir()
            parts[name](Path(scratch, name), release)


if __name__ == "__main__":
    main()
