"""The search, the pages of jobs, why jobs wait, and the page of a queue."""

import re

from case import DashboardCase
from selenium.webdriver.common.keys import Keys


class Lists(DashboardCase):
    def start_with_300_jobs(self):
        self.start(executor="emulated")
        self.api("batches", {"jobs": [
            {"name": f"sweep-{n}", "user": ["ada", "bo", "cy"][n % 3], "queue": ["research", "guests"][n % 2],
             "tasks": [{"duration": 600, "estimate": 600}]} for n in range(1, 301)]})

    def ids(self):
        return [int(row[0]) for row in self.rows("jobs")]

    def test_a_search_and_its_page_are_kept_in_the_address(self):
        self.start_with_300_jobs()
        self.open()
        for words, ids in (("sweep-17", [*range(179, 169, -1), 17]), ("GUESTS", range(299, 199, -2)), ("nobody", []), ("ada sweep-1 guests", [n for n in range(297, 0, -6) if str(n)[0] == "1"]),
                            ("ada", range(300, 150, -3))):
            self.part("words").clear()
            self.part("words").send_keys(words)
            self.until(lambda ids=ids: self.ids() == list(ids))
            self.assertTrue(self.is_in_view("jobs-title"))
        self.link("Older").click()
        self.until(lambda: self.ids() == list(range(150, 0, -3)))
        self.browser.refresh()
        self.until(lambda: self.ids() == list(range(150, 0, -3)))
        self.assertEqual(self.part("words").get_attribute("value"), "ada")
        self.link("Newer").click()
        self.until(lambda: self.ids()[:1] == [300])
        self.browser.back()
        self.until(lambda: self.ids()[:1] == [150])

    def test_every_waiting_job_has_a_sentence_and_an_expected_start(self):
        self.start_with_300_jobs()
        self.open("state=queued")
        self.until(lambda: len(self.ids()) == 50 and all("Expected to start in" in row[-1] for row in self.rows("jobs")))
        for row in self.rows("jobs"):
            self.assertRegex(row[-1], r"^[A-Z][^;\n]+\.\nExpected to start in \d")
            self.assertNotRegex(row[-1], r"cpu \d|memory 0")
        self.assertIn("Queue 'guests' has used up its quota", self.text("jobs"))

    def test_a_selection_and_the_focus_outlast_refreshes_and_new_jobs(self):
        self.start_with_300_jobs()
        self.open("state=queued")
        self.sees("jobs", "Expected to start")
        self.script("document.querySelector('#jobs a').focus(); getSelection().selectAllChildren(document.querySelectorAll('#jobs tbody tr')[2])")
        held = "return [getSelection().toString(), document.activeElement.href]"
        before = self.script(held)
        self.assertIn("sweep-298", before[0])
        for count in (5, 60):  # the second pushes both off the page
            last = self.api("batches", {"jobs": [{"tasks": [{"duration": 600, "cpu": 4}]}] * count})["id"] + count - 1
            self.until(lambda last=last: self.ids()[0] == last)
            self.assertEqual(self.script(held), before)
        self.assertEqual(self.script("return document.querySelectorAll('#jobs tr[data-outdated]').length"), 2)
        self.script("document.activeElement.blur(); getSelection().removeAllRanges()")
        self.until(lambda: len(self.ids()) == 50)

    def test_a_queue_has_its_guarantee_use_and_a_history_that_outlasts_a_restart(self):
        self.start(executor="emulated")
        job = self.api("jobs", {"queue": "research", "user": "ada", "tasks": [{"duration": 600, "instances": 3}]})["id"]
        self.open()
        self.until(lambda: self.rows("queues"))
        self.link("research").send_keys(Keys.ENTER)
        self.until(lambda: self.rows("queue-limits") == [["cores", "3", "2", "1", "6"]])
        self.assertTrue(self.is_in_view("queue-title"))
        self.until(lambda: any(sample["used"]["cpu"] == 3 for sample in self.api("queues/research")["history"]))
        self.api("cancellations", {"ids": [job]})
        self.until(lambda: self.api(f"jobs/{job}")["ended"])
        self.stop("global")
        self.start_global()
        self.open("queue=research&span=86400")
        self.until(lambda: self.rows("queue-limits") == [["cores", "0", "2", "0", "6"]])
        self.assertEqual(self.script("return Math.max(...Chart.getChart('queue-cpu').data.datasets[0].data)"), 3)
        self.assertEqual([(row[0], row[4]) for row in self.rows("queue-usage")], [("ada", "1")])
        self.open("queue=absent")
        self.sees("queue", "No such queue: absent")
        self.assertIsNone(re.search("guarantee|History", self.text("queue")))
