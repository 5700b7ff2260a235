import support

from record_ledger import BadInput, Failed, File, Ledger, Refused


class Private(support.Served):
    def holder(self, *flags, patience=30):
        return Ledger(self.url, key=self.record("key", "add", "ext", *flags)["key"], patience=patience)

    def test_a_workers_key_does_its_own_work_in_private(self):
        hidden = self.ledger.post("plot", "a secret")
        need = self.ledger.post("count", "words", inputs=File("text", "one two"))
        outsider = self.holder("--role", "worker", "--kind", "count")

        @outsider.worker(private=True)
        def count(task):
            return str(len(task.read().split()))

        self.assertEqual([(o.need, o.status) for o in count.run(once=True)], [(need.id, "accepted")])
        self.assertEqual(outsider.read(need.id), b"2")
        with self.assertRaises(Refused) as refusal:
            self.ledger.read(need.id)
        self.assertEqual(refusal.exception.code, "private")
        with self.assertRaises(BadInput):
            outsider.need(hidden.id)

    def test_what_a_private_function_stores_itself_is_private(self):
        need = self.ledger.post("count", "words")
        posted = []

        @self.holder().worker("count", private=True)
        def count(task):
            posted.append(task.ledger.post("sum", "next", inputs=File("in", "a secret")))
            with self.assertRaises(Refused):
                task.ledger.call("add", subject="aside", files=[File("aside", "a third")])
            task.ledger.submit(task.claim, File("out", "another"))

        self.assertEqual([outcome.status for outcome in count.run(once=True)], ["fulfilled"])
        for id in need.id, posted[0].inputs[0]:
            with self.assertRaises(Refused):
                self.ledger.read(id)

    def test_submit_takes_private(self):
        self.ledger.post("count", "words")
        [result] = self.ledger.submit(self.ledger.claim(), File("n", "2"), private=True)
        self.assertTrue(result.raw["private"])

    def test_a_limit_on_rate_is_waited_out_while_patience_lasts(self):
        slow, hasty = self.holder("--rate", "1"), self.holder("--rate", "1", patience=0.5)
        self.assertEqual([slow.post("count", name, inputs=File("text", name)).subject for name in "ab"], ["a", "b"])
        with self.assertRaises(Failed) as failure:
            for _ in range(100):
                hasty.call("identity")
        self.assertEqual(failure.exception.code, "rate-limited")
