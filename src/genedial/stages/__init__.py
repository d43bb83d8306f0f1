"""A function per rule: read, call the mathematics, write."""

import importlib
import os
import threading
import time
import traceback
from functools import cache
from pathlib import Path
from typing import Any

from genedial.errors import InputError

# Jobs share a process, and two threads that import one package at once can each see half of it.
_importing = threading.Lock()


@cache
def _load(module: str) -> Any:
    import threadpoolctl

    loaded = importlib.import_module(f"genedial.stages.{module}")
    threadpoolctl.threadpool_limits(1)  # jobs are the parallelism, and sums must not depend on the cores
    return loaded


def run_stage(inputs: Any, outputs: Any, params: Any, log: Any, **resources: int) -> None:
    job, started = params.job, time.monotonic()
    module, function = job["stage"].split(".")
    with Path(log[0]).open("w", encoding="utf-8") as record:
        print(
            f"{job['stage']} in process {os.getpid()}, with {job['settings']!r:.2000}",
            file=record,
            flush=True,
        )
        try:
            with _importing:
                stage = getattr(_load(module), function)
            stage(inputs, outputs, **job["settings"], **resources)
        except (InputError, OSError) as error:
            traceback.print_exc(file=record)
            raise InputError(str(error)) from None  # the user's to mend; the terminal shows these plainly
        except BaseException:
            traceback.print_exc(file=record)
            raise
        print(f"done in {time.monotonic() - started:.2f} s", file=record)
