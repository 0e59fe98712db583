"""Tests the Python package against the `fedsched` on the PATH."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import fedsched
import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env

PARTS = ("route", "order", "place", "control")
OTHERS = "late/shortest/best-fit"
IMPORTED = {"route": "imported/shortest/best-fit", "order": "late/imported/best-fit",
            "place": "late/shortest/imported", "control": OTHERS + "+imported"}


# These two stand in for PyTorch's modules of the same names.
class Linear:
    def __init__(self, inputs, outputs, random):
        self.weight = random.normal(size=(outputs, inputs)).astype(np.float32)
        self.bias = random.normal(size=outputs).astype(np.float32)

    def __call__(self, values):
        return values @ self.weight.T + self.bias


class ReLU:
    def __call__(self, values):
        return np.maximum(values, 0)


def play(env, choose, seed=1):
    """Returns the episode's rewards and its last info."""
    observation, info = env.reset(seed=seed)
    rewards = []
    while "figures" not in info:
        observation, reward, _, _, info = env.step(choose(observation, env.action_masks()))
        rewards.append(reward)
    return rewards, info


class EnvTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.run_fedsched("trace generate --jobs 60 --max-instances 20 --out jobs.csv")
        (self.folder / "clusters.yaml").write_text(
            "clusters: [{name: a, nodes: [{count: 4, cpu: 8, memory: 64Gi}]}, {name: b, nodes: [{count: 3, cpu: 4, memory: 32Gi}]}]")

    def run_fedsched(self, command):
        subprocess.run(["fedsched", *command.split()], cwd=self.folder, check=True, capture_output=True)

    def make(self, part, **flags):
        return self.enterContext(fedsched.gym.make(
            part, workload=self.folder / "jobs.csv", federation=self.folder / "clusters.yaml", policy=OTHERS, **flags))

    def test_each_part_passes_the_check_of_gymnasium(self):
        for part in PARTS:
            with self.subTest(part):
                check_env(self.make(part, episode_jobs=30))

    def test_gymnasium_makes_it_by_its_id(self):
        with gymnasium.make(fedsched.gym.ENV_ID, part="route", workload=self.folder / "jobs.csv", clusters=2) as env:
            self.assertEqual(env.reset(seed=1)[0].shape, (3, 16))

    def test_an_invalid_action_falls_back_and_is_counted(self):
        rewards, info = play(self.make("route"), lambda observation, mask: 99)
        self.assertEqual(info["invalid_actions"], len(rewards))
        self.assertEqual(info["figures"]["jobs"], 60)

    def test_a_reset_is_in_step_after_an_interrupted_action(self):
        env = self.make("control", seed=1, reward={"energy": 1, "completion": 2})
        first = env.reset()[1]["time"]
        with mock.patch("fedsched.process.EnvProcess._receive", side_effect=KeyboardInterrupt):
            self.assertRaises(KeyboardInterrupt, env.step, 0)
        self.assertEqual(env.reset(seed=1)[1]["time"], first)

    def test_truncates_after_so_many_steps(self):
        env = self.make("place", max_steps=2)
        env.reset(seed=1)
        self.assertEqual([env.step(0)[2:4] for _ in range(2)], [(False, False), (False, True)])
        with self.assertRaisesRegex(fedsched.FedschedError, "reset first"):
            env.step(0)

    def test_an_imported_network_decides_as_it_did_in_the_environment(self):
        for part, by_row in [(part, False) for part in PARTS] + [("route", True), ("place", True)]:
            with self.subTest(part=part, by_row=by_row):
                env = self.make(part)
                rows, columns = env.observation_space.shape
                random = np.random.default_rng(1)
                inputs, outputs = (columns, 1) if by_row else (rows * columns, env.action_space.n)
                modules = [Linear(inputs, 8, random), ReLU(), Linear(8, outputs, random)]

                def best(observation, mask, modules=modules, inputs=inputs):
                    values = observation.reshape(-1, inputs)
                    for module in modules:
                        values = module(values)
                    return np.where(mask, values.ravel(), -np.inf).argmax()

                rewards, info = play(env, best, seed=7)
                self.assertGreater(len(rewards), 10)
                fedsched.weights.save(self.folder / "weights.json", env, modules)
                self.run_fedsched("model import weights.json --out model")
                self.run_fedsched(f"replay --workload jobs.csv --federation clusters.yaml --policy {IMPORTED[part]} "
                                  "--model imported=model --seed 7 --out replayed")
                summary = json.loads((self.folder / "replayed/summary.json").read_text())
                self.assertAlmostEqual(summary["mean_jct"], info["figures"]["mean_jct"], places=2)
                self.assertAlmostEqual(summary["mean_jct"], -sum(rewards), places=2)

    def test_refuses_a_network_that_fedsched_cannot_run(self):
        layer = Linear(1, 1, np.random.default_rng(1))
        with self.assertRaisesRegex(ValueError, "ReLU between each two"):
            fedsched.weights.save(self.folder / "weights.json", self.make("route"), [layer, layer])

    def test_bad_input_raises_the_programs_own_message(self):
        with self.assertRaisesRegex(fedsched.FedschedError, "unknown reward 'speed'"):
            self.make("route", reward="speed")
        with self.assertRaisesRegex(fedsched.FedschedError, "put fedsched on the PATH"):
            self.make("route", program=self.folder / "missing")
