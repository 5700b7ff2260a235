import asyncio
import os
import signal
import sys
import tempfile
import threading
import time
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock

import support

from record_ledger import BadInput, Failed, File, GiveBack, Ledger, Refused, Result, Unavailable


class Workers:
    """What must hold on a folder and through a server alike."""

    def test_items_follow_the_cursor(self):
        posted = [self.ledger.post("sum", f"part {part}").id for part in range(5)]
        self.assertEqual([need["id"] for need in self.ledger.items("need.list", page=2, status="all")], posted)
        self.assertEqual([need["id"] for need in self.ledger.items("need.list", subject="Part 3")], [posted[3]])

    def test_posts_and_bytes(self):
        data = bytes(range(256)) * 2000
        Path("big.bin").write_bytes(data)
        inputs = ["big.bin", File('odd "name"\r\n', "é"), File("empty", b"")]
        need = self.ledger.post("sum", "numbers", inputs=inputs, unique=True, backoff=(10, "1h"))
        self.assertEqual([self.ledger.read(id) for id in need.inputs], [data, "é".encode(), b""])
        self.assertEqual(self.ledger.artifact(need.inputs[1]).name, 'odd "name"\r\n')
        self.assertEqual(self.ledger.fetch(need.inputs[0], "copy.bin").read_bytes(), data)
        self.assertTrue(self.ledger.post("sum", "numbers", unique=True).existing)
        with self.assertRaises(BadInput):
            self.ledger.post("sum", "numbers", inputs="absent.bin")

        self.ledger.post("later", "one", at=datetime.now() + timedelta(hours=1))
        with self.assertRaises(Unavailable):
            self.ledger.claim("later", wait=0.1)
        soon = self.ledger.post("later", "two", delay=0.5)
        self.assertEqual(self.ledger.claim("later", wait=120).need, soon.id)

        for stored in (self.top / ".record" / "objects").rglob("*"):
            if stored.is_file() and stored.stat().st_size == len(data):
                stored.chmod(0o600)
                stored.write_bytes(data[::-1])
        with self.assertRaises(Failed):
            self.ledger.fetch(need.inputs[0], "bad.bin")
        self.assertEqual(sorted(file.name for file in self.top.iterdir()), [".record", "big.bin", "copy.bin"])

    def test_results_and_failures(self):
        values = {
            "text": "words",
            "json": {"sum": 3},
            "none": None,
            "full": Result([File("a", "1"), File("b", "2")], cost=0.25),
            "absent": Path("absent"),
            "object": object(),
        }
        needs = {
            name: self.ledger.post("job", name, attempts=1, inputs=File("in", name))
            for name in [*values, "raises", "shy", "own"]
        }

        @self.ledger.worker("job")
        def job(task):
            if task.subject == "raises":
                raise ValueError("the password is hunter2")
            if task.subject == "shy":
                raise GiveBack
            if task.subject == "own":
                return task.ledger.submit(task.claim, File("own", "mine"))[0].id
            return values[task.read().decode()]

        statuses = {outcome.need: outcome.status for outcome in job.run(once=True, jobs=2)}
        self.assertEqual(
            [statuses[need.id] for need in needs.values()],
            ["accepted"] * 4 + ["failed"] * 3 + ["released", "fulfilled"],
        )
        read = [self.ledger.read(needs[name].id) for name in ("text", "json", "none", "own")]
        self.assertEqual(read, [b"words", b'{"sum": 3}\n', b"", b"mine"])
        result = self.ledger.artifact(needs["text"].id)
        self.assertEqual(result.parents, needs["text"].inputs)
        self.assertIn(result.raw["actor"], ["ana/1", "ana/2"])

        attempt = self.ledger.call("need.attempts", need=needs["raises"].id)["items"][0]
        self.assertEqual(attempt["reason"], "the function raised ValueError")
        self.assertIn(b"hunter2", self.ledger.read(attempt["artifacts"][0]))
        self.assertNotIn("hunter2", self.chain())
        with self.assertRaises(Refused):
            self.ledger.wait(needs["raises"])
        self.record("verify")

    def test_an_input_may_be_an_artifact(self):
        (first,) = self.ledger.post("job", "first", inputs=File("in", "one")).inputs
        for given in (first, [first], self.ledger.artifact(first)):
            self.assertEqual(self.ledger.post("job", "again", inputs=given).inputs, [first])
        Path(first).write_text("a file of that name")
        inputs = self.ledger.post("job", "both", inputs=[first, self.ledger.artifact(first)]).inputs
        self.assertEqual([self.ledger.read(id) for id in inputs], [b"one", b"a file of that name"])
        with self.assertRaises(BadInput):
            self.ledger.post("job", "none", inputs="a999")

    def test_an_exit_is_a_failure_unless_a_signal_asked_for_it(self):
        @self.ledger.worker()
        async def job(task):
            if task.subject == "cancelled":
                raise asyncio.CancelledError
            if task.subject == "signalled":
                signal.raise_signal(signal.SIGTERM)
            sys.exit("bad input")

        for jobs in (1, 2):
            needs = [self.ledger.post("job", subject, attempts=1) for subject in ("exits", "cancelled")]
            self.assertEqual([outcome.status for outcome in job.run(once=True, jobs=jobs)], ["failed"] * 2)
            self.assertEqual([self.ledger.need(need.id).status for need in needs], ["parked"] * 2)

        self.addCleanup(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, lambda *_: sys.exit(1)))
        need = self.ledger.post("job", "signalled")
        with self.assertRaises(SystemExit):
            job.run(once=True)
        need = self.ledger.need(need.id)
        self.assertEqual((need.status, need.failures), ("open", 0))

    def test_a_broken_store_costs_no_attempt_and_no_result(self):
        need, objects, calls = self.ledger.post("job", "words"), self.top / ".record" / "objects", []

        @self.ledger.worker()
        def job(task):
            calls.append(task.subject)
            objects.rename("away")
            objects.write_text("no folder")
            return "x" * 300_000

        for _ in ("it breaks while the function runs", "it is broken from the start"):
            with mock.patch.object(tempfile, "tempdir", str(self.top)), self.assertRaises(Failed):
                job.run(once=True)
            now = self.ledger.need(need.id)
            self.assertEqual((now.status, now.failures, calls), ("open", 0, ["words"]))
        self.assertEqual([len(file.read_text()) for file in self.top.glob("record-result-*/*")], [300_000])

    def test_the_lease_is_renewed_and_its_loss_is_told(self):
        self.ledger.post("job", "long")

        @self.ledger.worker(lease=6)
        async def job(task):
            while "renewed" not in self.ledger.call("claim.get", id=task.claim.id):
                time.sleep(0.5)
            self.record("unclaim", task.claim.need, "--force", "--reason", "stuck")
            self.record("stop", task.claim.need, "--reason", "enough")
            return task.lost.wait(120)

        (outcome,) = job.run(once=True)
        self.assertEqual((outcome.status, self.ledger.read(outcome.artifacts[0])), ("stopped", b"true\n"))

    def test_a_held_result_is_submitted_after_the_hold(self):
        self.ledger.post("job", "held")
        job = self.ledger.worker()(
            lambda task: self.record("hold", task.claim.need, "--as", "bo", "--reason", "wait", "--for", "2s")
        )
        self.assertEqual([outcome.status for outcome in job.run(once=True)], ["accepted"])

    def test_an_idle_worker_wakes_and_an_interrupt_gives_the_claim_back(self):
        @self.ledger.worker()
        def job(task):
            if task.subject == "interrupted":
                raise KeyboardInterrupt
            job.stop()

        thread = threading.Thread(target=job.run, daemon=True)
        thread.start()
        time.sleep(0.3)
        self.assertEqual(self.ledger.wait(self.ledger.post("job", "woken"), timeout=120).status, "fulfilled")
        thread.join()

        need = self.ledger.post("job", "interrupted")
        with self.assertRaises(KeyboardInterrupt):
            job.run()
        need = self.ledger.need(need.id)
        self.assertEqual((need.status, need.failures), ("open", 0))
        with self.assertRaises(Unavailable):
            self.ledger.wait(need, timeout=0.1)

    def test_a_mission_is_charged_what_was_spent(self):
        Path("mission.yaml").write_text(
            "name: survey\ndeadline: 1h\nbudget: {ceiling: 10, reserve: 2}\nneeds: [{kind: job, subject: one}]\n"
        )
        self.record("mission", "start", "mission.yaml")

        @self.ledger.worker(mission="survey")
        def job(task):
            task.spend(0.5)
            with self.assertRaises(Refused):
                task.spend(2)
            return "done"

        job.run(once=True)
        self.assertEqual(self.ledger.call("mission.get", id="survey")["budget"]["spent"], "0.5")


class OnAFolder(Workers, support.InFolder):
    def test_an_async_worker_runs_where_a_loop_does_already(self):
        self.ledger.post("job", "in a notebook")

        @self.ledger.worker()
        async def job(task):
            await asyncio.sleep(0)

        async def cell():
            return job.run(once=True)

        self.assertEqual([outcome.status for outcome in asyncio.run(cell())], ["accepted"])


class ThroughAServer(Workers, support.Served):
    def test_a_full_key_costs_no_attempt_and_no_result(self):
        need = self.ledger.post("job", "words")
        key = self.record("key", "add", "bo", "--role", "worker", "--kind", "job", "--max-stored", "20KB")["key"]
        job = Ledger(self.url, key=key).worker()(lambda task: "x" * 30_000)
        with mock.patch.object(tempfile, "tempdir", str(self.top)), self.assertRaisesRegex(BadInput, "over-quota"):
            job.run(once=True)
        with mock.patch.dict(os.environ, RECORD_LEDGER=self.url, RECORD_KEY=key, TMPDIR=str(self.top)):
            self.record("work", "--once", "--as", "bo", "--", sys.executable, "-c", "print(end='x' * 30_000)", code=2)
        now = self.ledger.need(need.id)
        self.assertEqual((now.status, now.failures), ("open", 0))
        self.assertEqual([len(file.read_text()) for file in self.top.glob("record-result-*/*")], [30_000] * 2)
