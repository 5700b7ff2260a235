"""Real ledgers for the tests, made by the record program on the PATH."""

import json
import logging
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from record_ledger import Ledger

logging.getLogger("record_ledger").addHandler(logging.NullHandler())


class InFolder(unittest.TestCase):
    """Each test runs in a new workspace with a ledger of its own."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.home, self.top = Path(scratch.name, "home"), Path(scratch.name, "work")
        self.top.mkdir()
        env = {name: value for name, value in os.environ.items() if not name.startswith("RECORD_")}
        env.update(RECORD_CONFIG=str(self.home), RECORD_CACHE=str(self.home), RECORD_ACTOR="ana", no_proxy="127.0.0.1")
        patch = mock.patch.dict(os.environ, env, clear=True)
        patch.start()
        self.addCleanup(patch.stop)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.top)
        self.record("init")
        self.ledger = Ledger()

    def record(self, *args, code=0):
        done = subprocess.run(["record", "--json", *args], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return json.loads(done.stdout)

    def python(self, *args):
        return subprocess.run([sys.executable, "-B", *args], capture_output=True, text=True, check=False)

    def chain(self):
        return "".join(file.read_text() for file in (self.top / ".record" / "chain").iterdir())

    def serve(self, *flags):
        """Start a server, and return its URL."""
        command = ["record", "serve", "--json", "--listen", "127.0.0.1:0", *flags]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        printed = ""
        while not printed.rstrip().endswith("}"):
            line = server.stdout.readline()
            self.assertTrue(line, "the server did not start")
            printed += line
        self.key = self.record("key", "add", "ana")["key"]
        return json.loads(printed)["url"]


class Served(InFolder):
    def setUp(self):
        super().setUp()
        self.url = self.serve("--max-upload", "4MiB")
        self.ledger = Ledger(self.url, key=self.key, program="no-program-is-needed")
