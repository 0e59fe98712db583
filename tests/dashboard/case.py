"""A federation on loopback, and a Chromium window of 800 pixels that looks at its dashboard."""

import json
import os
import signal
import ssl
import subprocess
import tempfile
import time
import unittest
import urllib.request
from contextlib import suppress
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FEDSCHED = os.environ.get("FEDSCHED_PROGRAM") or Path(__file__).resolve().parents[2] / "build/bin/fedsched"
FEDERATION = """
queues:
  - {name: research, guarantee: {cpu: 2}, quota: {cpu: 6}}
  - {name: guests, quota: {cpu: 1}}
clusters:
  - {name: east, nodes: [{cpu: 4, memory: 1Gi, price: 2}]}
  - {name: west, nodes: [{cpu: 4, memory: 1Gi}]}
"""


def start_browser():
    options = webdriver.ChromeOptions()
    for flag in ("headless", "disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update",
                 "disable-dev-shm-usage", "window-size=800,700", *(["no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument("--" + flag)
    options.accept_insecure_certs = True
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)


class DashboardCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.state = self.folder / "state"
        (self.folder / "f.yaml").write_text(FEDERATION)
        self.agents = {}
        self.addCleanup(self.stop_agents)

    def tearDown(self):
        self.assertLessEqual(self.script("return document.documentElement.scrollWidth - innerWidth"), 0, "the page scrolls sideways")
        self.browser.get("about:blank")
        self.assertEqual([entry["message"] for entry in self.browser.get_log("browser") if entry["source"] != "network"], [])

    def start(self, *global_flags, executor="process"):
        self.start_global(*global_flags)
        for cluster in ("east", "west"):
            self.launch(cluster, "local", "--cluster", cluster, "--executor", executor, "--cgroup", "none")
        self.until(lambda: sum(cluster["connected"] for cluster in self.api("clusters")["clusters"]) == 2)

    def start_global(self, *flags):
        self.launch("global", "global", *flags)
        self.until((self.state / "server").exists)
        self.url = (self.state / "server").read_text().strip()
        self.token = (self.state / "token").read_text().strip()

    def launch(self, name, command, *flags):
        self.agents[name] = subprocess.Popen([FEDSCHED, command, "--state", self.state, "--federation", "f.yaml", *flags],
                                             cwd=self.folder, stderr=subprocess.DEVNULL)

    def stop(self, name):
        agent = self.agents.pop(name)
        agent.send_signal(signal.SIGCONT)
        agent.terminate()
        agent.wait()
        if name == "global":
            (self.state / "server").unlink(missing_ok=True)

    def stop_agents(self):
        for name in list(self.agents):
            self.stop(name)
        for pipe in self.state.rglob("*.ctl"):  # a supervisor ends its command when its pipe says so
            with suppress(OSError), open(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "w") as out:
                out.write("\n")
        self.until(lambda: not any(map(has_reader, self.state.rglob("*.ctl"))))

    def api(self, path, body=None):
        request = urllib.request.Request(f"{self.url}/v1/{path}", body and json.dumps(body).encode(), {"Authorization": "Bearer " + self.token})
        trust = ssl.create_default_context(cafile=self.folder / "own.pem") if self.url.startswith("https") else None
        with urllib.request.urlopen(request, context=trust) as response:
            return json.load(response)

    def submit(self, command, task=None, **job):
        return self.api("jobs", {"tasks": [{"command": command, **(task or {})}], "directory": str(self.folder), **job})["id"]

    def open(self, fragment="", token=None):
        self.browser.get(f"{self.url}/#token={token or self.token}&{fragment}")
        self.until(lambda: self.part("content").is_displayed())

    def script(self, source, *arguments):
        return self.browser.execute_script(source, *arguments)

    def part(self, name):
        return self.browser.find_element(By.ID, name)

    def link(self, text):
        return self.browser.find_element(By.LINK_TEXT, text)

    def text(self, name):
        """What the user sees of it."""
        return self.script("const part = document.getElementById(arguments[0]); return part?.checkVisibility() ? part.innerText : ''", name)

    def rows(self, table):
        return self.script("return [...document.querySelectorAll(`#${arguments[0]} tbody tr`)].map((row) => [...row.cells].map((cell) => cell.innerText))", table)

    def is_in_view(self, name):
        return self.script("const box = arguments[0].getBoundingClientRect(); return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight", self.part(name))

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            if time.monotonic() > deadline:
                self.fail("it never happened; the page says:\n" + self.script("return document.body.innerText")[:3000])
            time.sleep(0.05)
        return result

    def sees(self, name, words):
        self.until(lambda: words in self.text(name))


def has_reader(pipe):
    try:
        os.close(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True
