"""Measures whole runs against size, and on one worker and two.

    python benches/scale.py sizes [--plot FILE] [LINES ...]
    python benches/scale.py workers [LINES]

Each prints a Markdown table. A ratio compares runs made one after the other, on one estate.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from commands import shallflow
from runs import head, row


def bench(*arguments: object) -> Any:
    return json.loads(shallflow("bench", "--json", "--edits", 0, *arguments))


def costs(run: Any) -> list[str]:
    fresh = run["fresh"]
    return [f"{fresh['seconds']:.1f}", f"{fresh['cpu_seconds']:.1f}", f"{fresh['peak_memory_bytes'] / 1e6:,.0f}"]


def sizes(counts: list[int], plot: Path | None) -> None:
    head("Lines", "Requirements", "Seconds", "CPU seconds", "Peak MB", "Unchanged, seconds")
    runs = []
    for lines in counts:
        runs.append(run := bench("--lines", lines))
        row(f"{lines:,}", f"{run['requirements']:,}", *costs(run), f"{run['unchanged_seconds']:.2f}")
    if plot:
        draw(runs, plot)


def draw(runs: list[Any], path: Path) -> None:
    from matplotlib import rcParams, ticker
    from matplotlib.figure import Figure

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cost"})
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    lines = [run["lines"] for run in runs]
    panels = [("Seconds for a fresh run", "seconds", 1, 60), ("Peak memory, GB", "peak_memory_bytes", 1e9, 4)]
    for axes, (title, key, unit, target) in zip(figure.subplots(1, 2), panels, strict=True):
        values = [run["fresh"][key] / unit for run in runs]
        axes.loglog(lines, values, "o-", label="measured")
        axes.loglog(lines, [values[-1] * count / lines[-1] for count in lines], ":", color="gray", label="linear")
        axes.loglog([10_000_000], [target], "x", color="firebrick", label="target")
        axes.set(title=title, xlabel="Lines")
        axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
        axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def workers(lines: int) -> None:
    one, two = (bench("--lines", lines, "--workers", count)["fresh"] for count in (1, 2))
    head("Stage", "One worker, seconds", "Two workers", "Ratio", "Peak MB so far, two workers")
    for alone, both in zip([*one["stages"], one], [*two["stages"], two], strict=True):
        times = f"{alone['seconds']:.2f}", f"{both['seconds']:.2f}", f"{alone['seconds'] / both['seconds']:.2f}"
        row(both.get("name", "in all"), *times, f"{both['peak_memory_bytes'] / 1e6:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["sizes", "workers"])
    parser.add_argument("lines", type=int, nargs="*")
    parser.add_argument("--plot", type=Path, help="where `sizes` draws its plot")
    arguments = parser.parse_intermixed_args()
    lines = arguments.lines
    if arguments.measure == "sizes":
        sizes(lines or [100_000, 300_000, 1_000_000, 3_000_000, 10_000_000], arguments.plot)
    else:
        workers(lines[0] if lines else 1_000_000)


if __name__ == "__main__":
    main()
