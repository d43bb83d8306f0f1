"""A project folder that is run through the genedial command."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

GENEDIAL = str(Path(sys.executable).with_name("genedial"))
TEXT_COLUMNS = ("subject", "gene", "name", "symbol", "contrast", "comparison", "of", "term")


class Project:
    def __init__(self, folder: Path, config: dict[str, Any] | None = None) -> None:
        self.folder, self.config, self.results = folder, config or {}, folder / "results"
        folder.mkdir(parents=True, exist_ok=True)

    def command(self, verb: str, *options: str) -> list[str]:
        """Saves the config first, unless the project brought its own."""
        if self.config:
            (self.folder / "config.yaml").write_text(
                yaml.safe_dump(self.config, allow_unicode=True), encoding="utf-8"
            )
        return [GENEDIAL, verb, str(self.folder / "config.yaml"), *options]

    def attempt(self, verb: str, *options: str, **settings: Any) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self.command(verb, *options),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **settings,
        )

    def _logs(self) -> dict[str, int]:
        """A job that came from the cache has an empty log."""
        logs = self.results / "logs"
        return {
            str(log.relative_to(logs).with_suffix("")): log.stat().st_mtime_ns
            for log in logs.rglob("*.log")
            if log.stat().st_size
        }

    def run(self, *options: str, cores: int = 2, **settings: Any) -> set[str]:
        """Returns the jobs that ran, as `rule` or `rule/wildcards`."""
        before = self._logs()
        done = self.attempt(
            "run", *(options if "--profile" in options else (*options, "--cores", str(cores))), **settings
        )
        if done.returncode:
            raise RuntimeError(done.stdout[-5000:])
        return {job for job, written in self._logs().items() if before.get(job) != written}

    def table(self, name: str) -> pd.DataFrame:
        return pd.read_csv(
            self.results / f"{name}.tsv", sep="\t", converters=dict.fromkeys(TEXT_COLUMNS, str)
        )

    def table_bytes(self) -> dict[str, bytes]:
        return {
            str(path.relative_to(self.results)): path.read_bytes() for path in self.results.glob("*/*.tsv")
        }
