"""Simulate the bundled example."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special
from studies.simulate_slides import nested

GENES, PER_SHAPE, CHANGED = 1000, 60, 100
TIMES = np.array([0, 4, 8, 12, 18, 24, 30, 36, 42, 48.0])
SHAPES = {
    "rising": special.expit((TIMES - 24) / 5),
    "falling": -special.expit((TIMES - 24) / 5),
    "pulse": np.exp(-(((TIMES - 24) / 10) ** 2)),
}


def write_example(folder: Path) -> None:
    rng, ids = np.random.default_rng(2015), [f"probe{number:04}" for number in range(GENES)]
    symbols = [f"SIM{number}" for number in range(GENES)]

    def write(name: str, table: pd.DataFrame) -> None:
        text = table.to_csv(sep="\t", index=False).encode()
        (folder / name).write_bytes(gzip.compress(text, mtime=0) if name.endswith(".gz") else text)

    folder.mkdir(parents=True, exist_ok=True)
    shape = np.r_[np.repeat(list(SHAPES), PER_SHAPE), ["flat"] * (GENES - 3 * PER_SHAPE)]
    response = np.array([SHAPES.get(name, 0 * TIMES) for name in shape]) * rng.uniform(1.5, 3, (GENES, 1))
    level, sd = rng.uniform(6, 12, (GENES, 1)), 0.2 * np.sqrt(6 / rng.chisquare(6, (GENES, 1)))
    columns, rows = {"probe": ids}, []
    for subject in ("t1", "t2", "t3", "c1", "c2", "c3"):
        treated = subject.startswith("t")
        values = level + treated * response + sd * rng.normal(size=response.shape)
        for time, column in zip(TIMES, values.T, strict=True):
            columns[f"{subject}_{time:g}h"] = column.round(2)
            rows.append([f"{subject}_{time:g}h", f"{time:g} h", subject, "treated" if treated else "control"])
    write("expression.tsv.gz", pd.DataFrame(columns))
    write("samples.tsv", pd.DataFrame(rows, columns=["sample", "time", "subject", "group"]))

    study = nested([[1, -1]] * 3, 2001, genes=GENES, changed=CHANGED, sigma2=0.01, tau2=0.02, dye_sd=0.15)
    shuffled = rng.permutation(GENES)  # so that other genes change than in the time course
    log_ratios, truth = study.log_ratios[shuffled], study.truth[shuffled]
    order, place, brightness, sheet = rng.permutation(GENES), np.arange(GENES), rng.uniform(9, 14, GENES), []
    for number, (ratio, sign) in enumerate(zip(log_ratios.T, study.design.signs, strict=True)):
        ratio = ratio + rng.uniform(0.6, 1.4) * np.exp(-(brightness - 9) / 2) - 0.3
        spots = pd.DataFrame({"id": ids})
        for dye, half in ("cy5", ratio / 2), ("cy3", -ratio / 2):
            background = rng.integers(50, 70, GENES)
            spots[dye], spots[f"{dye}_background"] = (
                (2 ** (brightness + half)).round().astype(int) + background,
                background,
            )
        spots = spots.iloc[order].assign(
            block=place // 250 + 1, row=place % 250 // 10 + 1, column=place % 10 + 1
        )
        write(f"slide{number + 1}.tsv.gz", spots.assign(flag=-100 * (rng.uniform(size=GENES) < 0.01)))
        sheet.append(
            [f"slide{number + 1}.tsv.gz", *["wild type", "mutant"][:: int(sign)], study.experiments[number]]
        )
    write("slides.tsv", pd.DataFrame(sheet, columns=["file", "cy3", "cy5", "experiment"]))
    write("symbols.tsv", pd.DataFrame({"probe": ids, "symbol": symbols}))
    write(
        "truth.tsv",
        pd.DataFrame({"gene": ids, "shape_in_treated": shape, "mutant_log2_ratio": truth.round(3)}),
    )

    planted = {f"{name} response": shape == name for name in SHAPES} | {
        "up in the mutant": truth > 0,
        "down in the mutant": truth < 0,
    }
    sets = {
        name: [*rng.choice(symbols, 30, False, genes / genes.sum()), *rng.choice(symbols, 10)]
        for name, genes in planted.items()
    }
    sets |= {f"random set {number}": list(rng.choice(symbols, 50, False)) for number in range(1, 41)}
    lines = [
        "\t".join([f"SET{number}", name, *genes])
        for number, (name, genes) in enumerate(sets.items(), start=1)
    ]
    (folder / "pathways.gmt").write_text("\n".join(lines) + "\n")
