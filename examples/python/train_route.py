"""Trains a route with Stable-Baselines3, and compares it with fedsched's own on jobs that it has not seen."""

import subprocess
from pathlib import Path

import fedsched
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
from torch.nn import ReLU

OUT = Path("out/python")


def run(command: str) -> None:
    subprocess.run(["fedsched", *command.split()], check=True)


OUT.mkdir(parents=True, exist_ok=True)
run(f"trace generate --jobs 6000 --max-instances 100 --out {OUT}/jobs.csv")
(OUT / "clusters.yaml").write_text("""clusters:
  - {name: large, nodes: [{count: 6, cpu: 32, memory: 128Gi}]}
  - {name: medium, nodes: [{count: 3, cpu: 32, memory: 128Gi}]}
  - {name: small, nodes: [{count: 1, cpu: 32, memory: 128Gi}]}
""")

# An episode is 100 of the first 5,000 jobs. Its reward is for high and even utilisation.
env = fedsched.gym.make("route", OUT / "jobs.csv", OUT / "clusters.yaml", policy="late/shortest/best-fit",
                        jobs=5000, episode_jobs=100, reward="balance")
agent = PPO("MlpPolicy", VecNormalize(DummyVecEnv([lambda: env]), norm_obs=False), gamma=0.9, seed=1,
            policy_kwargs={"activation_fn": ReLU}, device="cpu")
agent.learn(100_000)
fedsched.weights.save(OUT / "route.json", env, [*agent.policy.mlp_extractor.policy_net, agent.policy.action_net])
env.close()

run(f"model import {OUT}/route.json --out {OUT}/route.model")
rivals = ",".join(f"{route}/shortest/best-fit" for route in ("imported", "random", "least-load", "late"))
run(f"compare --workload {OUT}/jobs.csv --federation {OUT}/clusters.yaml --skip 5000 --policies {rivals},learned "
    f"--baseline least-load/shortest/best-fit --model imported={OUT}/route.model --out {OUT}/compared")
