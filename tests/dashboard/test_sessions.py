"""Tokens, TLS, and agents that do not answer."""

import signal
import subprocess

from case import DashboardCase
from selenium.webdriver.common.keys import Keys


class Sessions(DashboardCase):
    def test_wrong_tokens_are_called_so_and_a_right_one_works_over_tls_until_signing_out(self):
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test",
                        "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "own.key", "-out", "own.pem"],
                       cwd=self.folder, check=True, capture_output=True)
        self.start("--tls-certificate", "own.pem", "--tls-key", "own.key")
        self.assertTrue(self.url.startswith("https://"))
        job = self.submit("echo over tls")
        for wrong in (f"“{self.token}”", "wrong", f'"{self.token}"'):
            self.browser.get(f"{self.url}/#job={job}")
            self.script("sessionStorage.clear(); location.reload()")
            self.sees("login", "Token")
            self.assertNotIn("Wrong token", self.text("login"))
            self.part("token").send_keys(wrong, Keys.ENTER)
            self.sees("login", "Wrong token")
            self.assertEqual(self.text("problem"), "")
        self.part("token").clear()
        self.part("token").send_keys(f" {self.token} ", Keys.ENTER)
        self.sees("log", "over tls")
        self.part("sign-out").click()
        self.sees("login", "Token")
        self.assertNotIn("east", self.browser.page_source)
        self.assertNotIn(self.token, self.script("return JSON.stringify(sessionStorage) + location.href"))

    def test_a_user_has_controls_and_output_only_in_their_queues_and_none_once_revoked(self):
        self.start()
        token = self.api("tokens", {"name": "ada", "role": "user", "queues": ["guests"]})["token"]
        own, other = (self.submit("echo secret; sleep 600", queue=queue) for queue in ("guests", "research"))
        self.open(f"job={own}", token)
        self.sees("log", "secret")
        self.assertTrue(self.part("cancel").is_displayed())
        self.assertEqual(self.text("caller"), "ada (user)")
        self.script("location.hash = arguments[0]", f"job={other}")
        self.sees("log-note", "may not read the output of jobs in queue 'research'")
        self.assertFalse(self.part("cancel").is_displayed())
        self.assertNotIn("secret", self.browser.page_source)
        self.api("tokens/ada/revoke", {"now": True})
        self.sees("login", "Wrong token")

    def test_a_frozen_or_stopped_global_agent_gives_a_warning_in_view(self):
        self.start(executor="emulated")
        self.api("batches", {"jobs": [{"tasks": [{"duration": 600}]}] * 50})
        self.open()
        self.until(lambda: len(self.rows("jobs")) == 50)
        self.script("scrollTo(0, document.body.scrollHeight)")
        self.agents["global"].send_signal(signal.SIGSTOP)
        self.sees("problem", "does not answer. The last contact was at ")
        self.assertTrue(self.is_in_view("problem"))
        self.agents["global"].send_signal(signal.SIGCONT)
        self.until(lambda: self.text("problem") == "")
        self.stop("global")
        self.sees("problem", "does not answer. The last contact was at ")
        self.assertTrue(self.is_in_view("problem"))

    def test_a_silent_cluster_says_for_how_long_and_its_jobs_are_marked(self):
        self.start(executor="emulated")
        for cluster in ("east", "west"):
            self.api("jobs", {"allowed_clusters": [cluster], "tasks": [{"duration": 600}]})
        self.open("job=1")
        self.until(lambda: [row[3] for row in self.rows("jobs")] == ["running", "running"])
        self.stop("east")
        self.sees("clusters", "silent for")
        self.assertRegex(self.rows("clusters")[0][1], r"^silent for [\d.]+ s$")
        self.assertEqual([row[3] for row in self.rows("jobs")], ["running", "unknown"])
        self.assertIn("Cluster east has been silent for", self.rows("jobs")[1][-1])
        self.assertIn("Cluster east has been silent for", self.text("job-facts"))
        self.part("cancel").click()
        self.browser.switch_to.alert.accept()
        self.sees("job-facts", "cancelled as soon as it is back")
