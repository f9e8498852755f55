"""The calibration study's short tables, in Markdown. Bold is a missed target."""

import numpy as np

LEAST_COVERAGE, MOST_FALSE_ALARMS, MOST_PEOPLE = 0.90, 0.07, 1.5
MOST_WIDTH, MOST_WIDTH_TO_EXACT = 1.5, 1.1


def tables(results):
    """Yield each table under its heading."""
    setting = results["setting"]
    ours = results[~results["case"].str.startswith("McNemar") & (setting != "papers")]
    simulated = ours["setting"].str.startswith("simulated")
    blind = ours["case"] == "sound - failing"
    papers = results[(setting == "papers") & ~results["case"].str.endswith((": C", ": E1"))]
    parts = {
        "Real people": _by_measure(ours[~simulated]),
        "Simulated people": _by_measure(ours[simulated & ~blind]),
        "Where 4% always fail": _each(ours[ours["setting"].str.contains("4%")], ["coverage"]),
        "Power among 16": _each(ours[ours["setting"].str.contains("16 unequal|ORL")], ["power"]),
        "The papers": _each(papers, ["coverage", "false_alarms", "power"]),
        "Missed targets": _each(ours[_missed(ours)], ["dominated", *MISSED]),
    }
    for heading, (header, rows) in parts.items():
        if rows:
            lines = [header, ["---"] * len(header), *rows]
            yield f"### {heading}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


MISSED = {
    "coverage": lambda t: t["coverage"] < LEAST_COVERAGE,
    "width": lambda t: (t["width"] > MOST_WIDTH) & (t["width_to_exact"] > MOST_WIDTH_TO_EXACT),
    "false_alarms": lambda t: t["false_alarms"] > MOST_FALSE_ALARMS,
}


def _missed(results):
    return np.any([missed(results) for missed in MISSED.values()], axis=0)


def _by_measure(results):
    header = ["Measure", "Cases", "Covers a figure", "Covers a gap", "Width", "False alarms"]
    rows = []
    for measure, own in results.groupby(results["measure"].str.split("@").str[0], sort=False):
        gap = own["case"].str.contains(" - ")
        rows.append(
            [
                f"`{measure}`",
                str(len(own)),
                _typical_and_worst(own[~gap], "coverage", "min"),
                _typical_and_worst(own[gap], "coverage", "min"),
                _written("width", own[~gap]["width"].median()),
                _typical_and_worst(own, "false_alarms", "max"),
                _plan(own["plan"].dropna()),
            ]
        )
    return [*header, "Plan"], rows


def _plan(plans):
    if plans.empty:
        return ""
    typical = _bold(f"{plans.median():.1f}", abs(np.log(plans.median())) > np.log(MOST_PEOPLE))
    return f"{typical} ({plans.min():.1f} to {plans.max():.1f})"


def _typical_and_worst(results, column, worst):
    if results[column].isna().all():
        return ""
    typical, extreme = (_written(column, each) for each in results[column].agg(["median", worst]))
    return f"{typical} ({_bold(extreme, MISSED[column](results).any())})"


def _each(results, columns):
    header = ["setting", "people", "measure", "case"]
    rows = [
        [*map(str, row[header]), *(_written(column, row[column]) for column in columns)]
        for _, row in results.dropna(subset=columns, how="all").iterrows()
    ]
    return [name.replace("_", " ").capitalize() for name in header + columns], rows


def _written(column, value):
    return "" if np.isnan(value) else f"{value:.1f}" if column == "width" else f"{100 * value:.1f}"


def _bold(text, missed):
    return f"**{text}**" if missed else text
