import linecache
import os
import re
import time
from pathlib import Path

import support

from record_ledger import BadInput, Failed, Ledger, step

SCRIPT = """
from pathlib import Path
import record_ledger

with record_ledger.step(inputs="../raw.txt", outputs="sorted.txt", if_changed=True) as block:
    if not block.up_to_date:
        Path("sorted.txt").write_text("".join(sorted(Path("../raw.txt").read_text())))
        print("sorted")
with record_ledger.step("the count", inputs=["sorted.txt"], outputs=[Path("count.txt")]):
    Path("count.txt").write_text(str(len(Path("sorted.txt").read_text())))
"""


class Steps(support.InFolder):
    def stale(self):
        return sorted(file["path"] for file in self.record("ls") if file["state"] == "stale")

    def test_a_script_in_a_subfolder_run_again_and_again(self):
        Path("raw.txt").write_text("cab")
        Path("sub").mkdir()
        os.chdir("sub")
        Path("fit.py").write_text(SCRIPT)

        def run():
            done = self.python("fit.py", "count.txt")
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            return done.stdout

        self.assertEqual([run(), run(), self.stale()], ["sorted\n", "", []])
        self.assertIn("raw.txt", str(self.record("why", "count.txt")))
        for changed in (Path("../raw.txt"), Path("fit.py")):
            changed.write_text(changed.read_text() + "\n")
            os.chdir(self.top)
            self.assertEqual(self.stale(), ["sub/count.txt", "sub/sorted.txt"])
            self.assertIn("'block'", str(self.record("rerun", code=4)))
            os.chdir("sub")
            self.assertEqual([run(), self.stale()], ["sorted\n", []])
        self.record("verify")

    def test_the_options_of_run(self):
        Path("kept.txt").write_text("as it was")
        with self.assertRaisesRegex(Failed, "pass unchanged_ok=True"), step(outputs="kept.txt"):
            pass
        with step(outputs="kept.txt", unchanged_ok=True, type="table", cost=0.5, lease=3600) as block:
            pass
        (kept,) = block.outputs
        claim = self.ledger.call("claim.get", id=kept.raw["claim"])
        self.assertEqual((kept.raw["type"], claim["cost"]), ("table", "0.5"))
        with self.assertRaisesRegex(BadInput, "lease"), step(outputs="kept.txt", lease="999d"):
            pass

    def test_a_notebook_cell_is_kept_out_of_the_chain(self):
        cell = 'with step(outputs="out.txt") as block:\n    Path("out.txt").write_text("hunter2"[:1])\n'
        linecache.cache["<cell 1>"] = (len(cell), None, cell.splitlines(keepends=True), "<cell 1>")
        names = {"step": step, "Path": Path}
        exec(compile(cell, "<cell 1>", "exec"), names)
        (output,) = names["block"].outputs
        self.assertEqual(output.raw["path"], "out.txt")
        self.assertIn(b"hunter2", self.ledger.read(output.raw["attrs"]["command"]))
        self.assertNotIn("hunter2", self.chain())

    def test_failures(self):
        with self.assertRaises(BadInput), step(inputs="absent.txt"):
            self.fail("the block ran")
        with self.assertRaises(Failed) as raised, step(outputs="forgotten.txt"):
            pass
        self.assertIn("did not write forgotten.txt", str(raised.exception))
        with self.assertRaises(KeyError), step(outputs="half.txt") as block:
            Path("half.txt").write_text("half")
            raise KeyError("hunter2")
        self.assertEqual(block.outputs, [])
        self.assertNotIn('"path":"half.txt"', self.chain())
        self.assertNotIn("hunter2", self.chain())
        with self.assertRaises(BadInput), Ledger(program="absent-program").step():
            pass

    def test_a_script_that_dies_leaves_a_failure(self):
        self.python("-c", "import os, record_ledger\nwith record_ledger.step('dies'): os._exit(9)")
        deadline = time.monotonic() + 120
        while "the command was stopped" not in self.chain():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)
        self.record("verify")

    def test_a_step_in_a_worker_through_a_server(self):
        ledger = Ledger(self.serve(), key=self.key)
        os.environ["RECORD_WORKSPACE"] = str(self.top)
        need = ledger.post("job", "steps")

        @ledger.worker()
        def job(task):
            with task.ledger.step(outputs="part.txt", claim=task.claim) as block:
                Path("part.txt").write_text("part")
            return [block.outputs[0].need, block.outputs[0].status]

        job.run(once=True)
        self.assertEqual(ledger.read(need.id).decode(), f'["{need.id}", "partial"]\n')

    def test_the_manual(self):
        page = Path(__file__).parents[3] / "docs" / "python.md"
        Path("raw.csv").write_text("pear\napple\n")
        Path("manual.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)))
        done = self.python("manual.py")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertIn('{"words": 3}', done.stdout)
