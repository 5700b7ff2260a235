import http.client
import http.server
import os
import subprocess
import threading

import support

from record_ledger import BadInput, Failed, File, Ledger, Refused


class Http(support.Served):
    def relay(self, answer):
        """Start a proxy that passes each request on, and lets `answer` say what the client gets."""
        upstream = self.url.removeprefix("http://")

        class Relay(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                if "Content-Length" in self.headers:
                    body = self.rfile.read(int(self.headers["Content-Length"]))
                else:
                    body = b""
                    while not body.endswith(b"\r\n0\r\n\r\n"):
                        body += self.rfile.readline()
                connection = http.client.HTTPConnection(upstream)
                connection.request("POST", self.path, body, dict(self.headers))
                real = connection.getresponse()
                text = real.read()
                connection.close()
                if status := answer(self, real.status):
                    self.send_response(status)
                    self.send_header("Record-Api", "1")
                    self.send_header("Location", f"http://{upstream}{self.path}")
                    self.end_headers()
                    self.wfile.write(text)

            def log_message(self, *args):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"127.0.0.1:{server.server_port}"

    def test_a_lost_answer_repeats_no_write(self):
        seen = set()

        def lose_each_first_answer(request, status):
            id = request.headers["Idempotency-Key"]
            return status if id in seen else seen.add(id)

        ledger = Ledger(f"http://{self.relay(lose_each_first_answer)}", key=self.key)
        need = ledger.post("job", "once", inputs=File("in", "bytes"))
        self.assertEqual([outcome.status for outcome in ledger.worker()(lambda _: "done").run(once=True)], ["accepted"])
        self.assertEqual(len(self.ledger.call("need.attempts", need=need.id)["items"]), 1)
        self.assertEqual(self.ledger.call("identity")["events"], 7)

    def test_other_servers_and_strangers(self):
        away = self.relay(lambda *_: 503)
        both = Ledger(f"http://{away},{self.url.removeprefix('http://')}", key=self.key, patience=0)
        self.assertEqual(both.call("identity")["events"], 1)
        for code, place in {"unreachable": away, "no-server": self.relay(lambda *_: 307)}.items():
            with self.assertRaises(Failed) as raised:
                Ledger(f"http://{place}", key=self.key, patience=0.1).call("identity")
            self.assertEqual(raised.exception.code, code)

    def test_refusals(self):
        with self.assertRaises(Refused) as raised:
            Ledger(self.url).call("identity")
        self.assertEqual(raised.exception.code, "unauthorized")
        with self.assertRaises(Refused):
            self.ledger.acting_as("bo").post("job", "not mine")
        with self.assertRaises(BadInput) as raised:
            self.ledger.post("job", "large", inputs=File("in", bytes(32 << 20)))
        self.assertEqual(raised.exception.code, "too-large")

    def test_tls(self):
        subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "tls.key"]
        subprocess.run(["openssl", "req", "-x509", *key, *subject, "-out", "tls.pem"], check=True, capture_output=True)
        url = self.serve("--tls-cert", "tls.pem", "--tls-key", "tls.key")
        with self.assertRaises(Failed) as raised:
            Ledger(url, key=self.key).call("identity")
        self.assertEqual(raised.exception.code, "untrusted")
        os.environ["RECORD_CA"] = "tls.pem"
        self.assertEqual(Ledger(url, key=self.key).call("identity")["events"], 1)
