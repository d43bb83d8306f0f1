"""Record what made the results."""

import platform
from importlib.metadata import version
from typing import Any

from genedial.files import write_json

RESULTS_FORMAT = 1
PACKAGES = (
    "genedial",
    "snakemake",
    "numpy",
    "scipy",
    "pandas",
    "scikit-fda",
    "statsmodels",
    "pyarrow",
    "numba",
)


def provenance(_: Any, outputs: Any, **facts: Any) -> None:
    versions = {name: version(name) for name in PACKAGES} | {"python": platform.python_version()}
    write_json(outputs[0], {"results_format": RESULTS_FORMAT, "versions": versions} | facts, indent=1)
