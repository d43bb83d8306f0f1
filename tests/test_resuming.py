import os
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest
from studies.project import Project

KILLS = int(os.environ.get("GENEDIAL_KILLS", "5"))


@pytest.fixture
def expected(small, tmp_path):
    undisturbed = Project(tmp_path / "undisturbed", small.config)
    (undisturbed.folder / "resources").symlink_to(small.folder / "resources")
    undisturbed.run()
    return undisturbed.table_bytes()


def start(project):
    return subprocess.Popen(
        project.command("run", "--cores", "2"),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def wait_for_jobs(project, process, count):
    """Until `count` jobs have begun since the call, or the run has ended."""
    since, begun = time.time(), 0
    while process.poll() is None and begun < count:
        time.sleep(0.005)
        with suppress(FileNotFoundError):  # Snakemake deletes a job's old log
            begun = sum(log.stat().st_mtime > since for log in (project.results / "logs").rglob("*.log"))


def whole_tables(project):
    return {name: content for name, content in project.table_bytes().items() if ".partial-" not in name}


def test_kills_ctrl_c_and_failed_writes_leave_only_whole_results(small, expected):
    rng = random.Random(1)
    for stop in [signal.SIGINT, *[signal.SIGKILL] * KILLS]:
        while True:
            process = start(small)
            wait_for_jobs(small, process, rng.randint(1, 30))
            time.sleep(rng.uniform(0, 0.05))
            if process.poll() is None:
                break
            assert small.table_bytes() == expected  # it resumed to the end before it could be stopped
            shutil.rmtree(small.results)
        os.killpg(process.pid, stop)
        process.wait()
        assert whole_tables(small).items() <= expected.items()

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    assert small.attempt("run", "--forcerun", "timecourse_tables", preexec_fn=limit_file_size).returncode
    assert whole_tables(small).items() <= expected.items()
    assert (
        not (small.results / "report.html").exists() or (small.results / "report.html").stat().st_size > 1e6
    )
    small.run()
    assert small.table_bytes() == expected
    assert not list(small.results.rglob(".partial-*"))


def test_a_second_run_leaves_a_living_one_alone(small, expected):
    first = start(small)
    wait_for_jobs(small, first, 20)
    first.send_signal(signal.SIGSTOP)
    try:
        second = small.attempt("run", "--cores", "2")
    finally:
        first.send_signal(signal.SIGCONT)
    assert second.returncode
    assert "another run is using results" in second.stdout
    assert first.wait() == 0
    assert small.table_bytes() == expected
