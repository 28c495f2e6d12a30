"""jobscripts/requeue.sbatch, with stand-ins for srun, scontrol and the program."""

import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parent.parent / "jobscripts" / "requeue.sbatch"
STAND_INS = {
    "srun": 'while [[ $1 == --* ]]; do shift; done; exec "$@"',
    "scontrol": 'echo "$@" > requeued',
    # It ends by itself with $REASON, or else waits for the warning.
    "hayate": """
        finish() { [[ $1 == none ]] || echo "    \\"stop_reason\\": \\"$1\\"" > job.json; exit "$STATUS"; }
        trap 'sleep 0.2; finish signal' USR1 TERM
        echo "$@" > arguments
        [[ $REASON ]] && finish "$REASON"
        for _ in {1..600}; do sleep 0.05; done""",
}


class Requeue(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for name, body in STAND_INS.items():
            (self.folder / name).write_text(f"#!/usr/bin/env bash\n{body}\n")
            (self.folder / name).chmod(0o755)

    def requeues(self, status: int, reason: str = "", sent: signal.Signals | None = None, restarts: int = 0) -> bool:
        for name in ("requeued", "arguments"):
            (self.folder / name).unlink(missing_ok=True)
        variables = {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "HAYATE": "hayate",
            "HAYATE_NAME": "job",
            "SLURM_JOB_ID": "42",
            "SLURM_CPUS_PER_TASK": "1",
            "SLURM_RESTART_COUNT": str(restarts),
            "STATUS": str(status),
            "REASON": reason,
        }
        job = subprocess.Popen(["bash", SCRIPT, "in.xyz"], cwd=self.folder, env=variables, start_new_session=True)
        while sent and job.poll() is None and not (self.folder / "arguments").exists():
            time.sleep(0.05)
        if sent == signal.SIGUSR1:
            job.send_signal(sent)
        elif sent:
            os.killpg(job.pid, sent)
        self.assertEqual(job.wait(timeout=60), status)
        return (self.folder / "requeued").exists()

    def test_the_warning_is_forwarded_and_the_job_requeued(self) -> None:
        self.assertTrue(self.requeues(3, sent=signal.SIGUSR1))
        self.assertEqual((self.folder / "requeued").read_text(), "requeue 42\n")
        self.assertIn("--checkpoint job.h5 --restart job.h5", (self.folder / "arguments").read_text())

    def test_a_time_limit_requeues_and_a_later_failure_does_not(self) -> None:
        self.assertTrue(self.requeues(3, "time_limit"))
        self.assertFalse(self.requeues(137, "none"))

    def test_other_ends_are_final(self) -> None:
        for status, reason in ((0, "none"), (3, "not_converged"), (2, "none"), (1, "signal")):
            self.assertFalse(self.requeues(status, reason), reason)
        self.assertFalse(self.requeues(3, sent=signal.SIGTERM))
        self.assertFalse(self.requeues(3, "time_limit", restarts=20))


if __name__ == "__main__":
    unittest.main()
