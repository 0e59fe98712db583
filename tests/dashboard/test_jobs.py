"""The page of one job: its facts, its output and its cancellation."""

from case import DashboardCase
from selenium.webdriver.common.keys import Keys

COUNTING = "i=0; while :; do i=$((i+1)); echo line $i; [ $i -lt 200 ] || sleep 0.05; done"


class Jobs(DashboardCase):
    def last_line(self):
        return int((self.text("log").split() or ["0"])[-1].replace("line", "0"))

    def tab_to(self, words):
        for _ in range(60):
            if self.browser.switch_to.active_element.text == words:
                return
            self.press(Keys.TAB)
        self.fail(f"the keyboard does not reach {words}")

    def test_a_running_job_is_found_followed_and_cancelled_by_keyboard(self):
        self.start()
        self.submit("true", name="other")
        job = self.submit(COUNTING, {"instances": 2}, name="counter")
        self.browser.get(self.url)
        self.until(lambda: self.browser.switch_to.active_element == self.part("token"))
        self.press(self.token, Keys.ENTER)
        self.sees("jobs", "counter")
        self.tab_to(str(job))
        self.press(Keys.ENTER)
        self.sees("job-facts", "2 in all: 0 waiting, 2 running, 0 succeeded, 0 failed")
        self.assertRegex(self.text("job-facts"), r"Submitted\s+\d.*; waited \d.*\s+Started\s+\d.*; ran \d")
        self.assertTrue(self.is_in_view("job-title"))

        self.until(lambda: self.last_line() > 200)
        self.assertTrue(self.is_in_view("log"))
        seen = self.last_line()
        self.until(lambda: self.last_line() > seen)
        self.assertLess(self.script("const log = arguments[0]; return log.scrollHeight - log.scrollTop - log.clientHeight", self.part("log")), 2)
        self.assertEqual(self.text("log").splitlines()[:201], [f"line {n}" for n in range(1, 202)])
        self.script("arguments[0].scrollTop = 40", self.part("log"))
        seen = self.last_line()
        self.until(lambda: self.last_line() > seen)
        self.assertEqual(self.script("return arguments[0].scrollTop", self.part("log")), 40)

        self.tab_to("Cancel job")
        self.press(Keys.ENTER)
        self.browser.switch_to.alert.accept()
        self.sees("job-facts", "cancelled")
        self.assertEqual(self.api(f"jobs/{job}")["state"], "cancelled")
        self.assertFalse(self.part("cancel").is_displayed())

    def test_the_instance_that_failed_is_shown_and_any_other_can_be(self):
        self.start()
        command = "echo output of $FEDSCHED_INSTANCE; [ $FEDSCHED_INSTANCE != {} ]"
        cases = [(self.submit(command.format(failing), {"instances": count, "cpu": "500m"}, **rules), failing)
                 for failing, count, rules in ((4, 6, {}), (25, 30, {"max_failed": 1}), (1050, 1100, {}))]
        for job, failing in cases:
            self.until(lambda job=job: self.api(f"jobs/{job}")["ended"])
            self.open(f"job={job}")
            self.until(lambda failing=failing: self.text("log") == f"output of {failing}\n")
            self.assertEqual(self.part("instance").get_attribute("value"), str(failing))
        self.part("instance").send_keys(Keys.CONTROL + "a" + Keys.NULL, "1001", Keys.ENTER)
        self.sees("log", "output of 1001")
        self.browser.refresh()
        self.sees("log", "output of 1001")

    def test_the_output_moves_on_to_what_runs_unless_the_user_is_reading(self):
        self.start()
        wait = "; until [ -e {} ]; do sleep 0.02; done"
        tasks = [{"name": "prepare", "command": "echo preparing" + wait.format("go")},
                 {"name": "train", "command": "echo training" + wait.format("never"), "after": ["prepare"]}]
        job = self.api("jobs", {"tasks": tasks, "directory": str(self.folder)})["id"]
        self.open(f"job={job}")
        self.sees("log", "preparing")
        self.script("getSelection().selectAllChildren(arguments[0])", self.part("log"))
        (self.folder / "go").touch()
        self.sees("job-facts", "1 running, 1 succeeded")
        self.until(lambda: "task train, instance 0" in self.part("job-details").get_attribute("textContent"))
        self.assertEqual(self.script("return getSelection().toString().trim()"), "preparing")
        self.script("getSelection().removeAllRanges()")
        self.sees("log", "training")

    def test_a_link_shows_its_job_or_says_that_there_is_none(self):
        self.start()
        for _ in range(40):
            job = self.submit("echo first", name="<b>bold</b>")
        self.open()
        self.until(lambda: len(self.rows("jobs")) == 40)
        self.link("1").click()
        self.sees("log", "first")
        self.assertTrue(self.is_in_view("job-title"))
        self.assertEqual(self.text("job-title"), "Job 1: <b>bold</b>")
        self.link("Close").click()
        self.until(lambda: self.browser.switch_to.active_element == self.link("1"))
        for absent in (job + 1, "1/logs", "abc"):
            self.script("location.hash = arguments[0]", f"job={absent}")
            self.sees("job", f"No such job: {absent}")
            self.assertNotRegex(self.text("job"), "bold|first|Submitted")
