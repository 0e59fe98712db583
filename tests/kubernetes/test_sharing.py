"""Gangs of several tasks and other resources, as pods."""

from case import HELD, Case
from kube_rig.api import eventually

SERVICES = "/api/v1/namespaces/batch/services"


class Sharing(Case):
    def test_a_gangs_address_names_a_service_that_selects_its_first_pod(self):
        self.east.add_node("a")
        self.up()
        tasks = [{"name": name, "gang": "all", "instances": count, "command": list(HELD)} for name, count in (("driver", 1), ("worker", 2))]
        job = self.ask("submit", self.write("job.json", {"tasks": tasks})).strip()
        runs = self.await_running(3, job)
        self.assertEqual(sorted(run.environment["FEDSCHED_GANG_RANK"] for run in runs), ["0", "1", "2"])
        (address,) = {run.environment["FEDSCHED_GANG_ADDRESS"] for run in runs}
        (service,) = eventually(lambda: [each for each in self.admin.items(SERVICES) if each["metadata"]["name"] == address.split(".")[0]])
        selected = [pod["metadata"] for pod in self.pods() if service["spec"]["selector"].items() <= pod["metadata"]["labels"].items()]
        first = next(run for run in runs if run.environment["FEDSCHED_GANG_RANK"] == "0")
        self.assertEqual([pod["name"] for pod in selected], [first.name])
        self.assertEqual(service["metadata"]["ownerReferences"][0]["uid"], selected[0]["uid"])
        self.release()
        self.ask("wait", job)

    def test_a_pod_asks_for_its_other_resources_on_a_node_that_has_them(self):
        self.east.add_node("a")
        self.east.add_node("b", others={"amd.com/gpu": "1", "ephemeral-storage": "100Gi"})
        self.up()
        job = self.submit("--instances", "2", "--resources", "amd.com/gpu=1 ephemeral-storage=20Gi", command=HELD)
        self.await_running(1, job)
        self.await_text("amd.com/gpu", "explain", job)
        (pod,) = self.pods()
        requests = pod["spec"]["containers"][0]["resources"]["requests"]
        self.assertEqual(requests["amd.com/gpu"], "1")
        self.assertIn(requests["ephemeral-storage"], ("20Gi", str(20 * 2**30)))
        self.release()
        self.ask("wait", job)
        self.assertEqual(self.nodes_of(job), {"b"})
