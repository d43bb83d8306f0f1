"""Propose each sample's time, subject and group from its metadata and its name."""

import re

import pandas as pd

from genedial.readers.cells import UNITS, parse_time

UNIT = "|".join(sorted((word for word in UNITS if word.isalpha()), key=len, reverse=True))
NUMBER = r"\d+(?:\.\d+)?"
SIGNED = rf"(?:(?<![a-z0-9])-)?{NUMBER}"
TIME_IN_TEXT = [
    (
        rf"(?i)(?<![a-z])((?:hour|hr|day|week|month|minute|time|tp|t)[ _=]?-?{NUMBER}(?:["
        r" _]?(?:min|h|d))?)(?![a-z0-9])"
    ),
    rf"(?i)(?<![a-z0-9.])({SIGNED}[ _]?(?:{UNIT}))(?![a-z0-9])",
    rf"(?i)(?<![a-z])((?:{UNIT})[ _]?{NUMBER})(?![a-z0-9])",
    rf"[ _]({NUMBER})$",
]
TIME_FIELD = r"time|hour|hpi|dpi|\bdays?\b|week|minute|duration"
SUBJECT_FIELD = r"subject|patient|donor|individual|participant|volunteer|animal|mouse|person"
GROUP_FIELD = r"group|treat|condition|pheno|genotype|strain|status|state|agent|protocol|infect|stimul"
NO_GROUP_FIELD = r"sex|gender|\bage\b|batch|date|replicate|title"
REPLICATE = r"(?i)[ _.,-]+(?:biological[ _])?(?:replicate|rep|r)[ _]?\d+$"
MOST_GROUPS = 8


def _named(fields: pd.DataFrame, pattern: str) -> list[str]:
    return [name for name in fields if re.search(pattern, name)]


def _propose_time(fields: pd.DataFrame) -> tuple[str, pd.Series] | None:
    """Text that holds no time, such as `Baseline`, is kept, so that the check asks about it."""
    for name in [*_named(fields, TIME_FIELD), "title", *fields]:
        cells = fields[name]
        whole = cells.where(cells.map(parse_time).notna() & bool(re.search(TIME_FIELD, name)))
        patterns = TIME_IN_TEXT if name == "title" else TIME_IN_TEXT[:-1]
        for found in [whole, *(cells.str.extract(pattern)[0] for pattern in patterns)]:
            if found.notna().mean() > 0.6 and found.nunique() > 1:
                return name, found.fillna(cells)
    return None


def _follows_time(labels: pd.Series, times: pd.Series) -> bool:
    """Whether the labels divide the samples into several series."""
    return labels.nunique() > 1 and (labels != "").all() and times.groupby(labels).nunique().median() > 1


def propose_labels(fields: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """`fields` has a row per sample, and a `title`. Returns the proposals, and the field behind each."""
    if not (timed := _propose_time(fields)):
        return pd.DataFrame("", fields.index, ["time", "subject", "group"]), {}
    sources, times = {"time": timed[0]}, timed[1]
    rest = [title.replace(time, " ") for title, time in zip(fields["title"], times, strict=True)]
    stems = (
        pd.Series(rest, fields.index)
        .str.strip(" _.,-")
        .str.replace(REPLICATE, "", regex=True)
        .str.strip(" _.,-")
    )
    in_title = fields["title"].str.extract(rf"(?i)(?:{SUBJECT_FIELD})[ _#]*([a-z]*\d+[a-z]*)")[0].fillna("")

    labels = pd.DataFrame({"time": times, "subject": "", "group": ""})
    subjects = [(name, fields[name]) for name in _named(fields, SUBJECT_FIELD)] + [("title", in_title)]
    others = [
        name
        for name in [*_named(fields, GROUP_FIELD), *fields]
        if not re.search(f"{NO_GROUP_FIELD}|{SUBJECT_FIELD}", name)
    ]
    groups = [
        (name, fields[name]) for name in others if name != timed[0] and fields[name].nunique() <= MOST_GROUPS
    ]
    if not any(_follows_time(cells, times) for _, cells in groups):
        subjects.append(("title", stems))
    for label, candidates in ("subject", subjects), ("group", groups):
        if found := next((pair for pair in candidates if _follows_time(pair[1], times)), None):
            sources[label], labels[label] = found
    return labels, sources
