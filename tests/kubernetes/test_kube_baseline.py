"""The placer `kube` against the real kube-scheduler."""

import json
import random
import subprocess

from case import Case
from kube_rig.api import PODS, pod
from kube_rig.control_plane import ROOT


class KubeBaseline(Case):
    def test_the_real_choice_is_always_among_our_best_nodes(self):
        chance = random.Random(1)
        self.east.close()
        for number in range(40):
            cpu = chance.choice([7.9, 16, 31.5, 48, 64])
            self.server.add_node(f"n{number}", f"{int(cpu * 1000)}m", f"{int(cpu * chance.choice([2, 4, 8]) * 1000)}Mi", gpu=chance.choice([0, 0, 4]))
        self.enterContext(self.server.scheduler())
        placed = []
        for number in range(520):
            requests = {"cpu": chance.choice(["100m", "250m", "1", "1500m", "2", "4"]),
                        "memory": chance.choice(["128Mi", "700M", "1Gi", "3Gi", "8Gi", "12Gi"]),
                        **({"nvidia.com/gpu": "1"} if number % 20 == 0 else {})}
            version = self.admin.call("POST", PODS, pod(f"p{number}", requests))["metadata"]["resourceVersion"]
            events = (json.loads(line)["object"] for line in self.admin.watch(PODS, version))
            placed.append(next(each for each in events if each["spec"].get("nodeName")))
        self.write("case.json", {"nodes": self.admin.items("/api/v1/nodes"), "pods": placed})

        def best_nodes(placer):
            lines = subprocess.check_output([ROOT / "build/bin/best-nodes", placer, self.folder / "case.json"], text=True).splitlines()
            return [line.split() for line in lines]

        def misses(choices):
            return [each["metadata"]["name"] for each, best in zip(placed, choices, strict=True) if each["spec"]["nodeName"] not in best]

        ours = best_nodes("kube")
        self.assertEqual(misses(ours), [])
        self.assertLess(sum(map(len, ours)) / len(ours), 4, "a placer that likes all nodes would pass")
        self.assertGreater(len(misses(best_nodes("best-fit"))), 400)
