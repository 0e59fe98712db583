"""Gymnasium environments in which your agent plays one part of a policy, beside fedsched's real agents."""

import os
from typing import Any, Literal, SupportsInt

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from fedsched.process import EnvProcess

Part = Literal["route", "order", "place", "control"]
Observation = NDArray[np.float32]
Path = str | os.PathLike[str]

ENV_ID = "fedsched/Scheduling-v0"


class SchedulingEnv(gymnasium.Env[Observation, SupportsInt]):
    """An observation has a row of `columns` for each candidate, padded with rows of zeros.

    Each `info` has `action_mask`, `time` and `elapsed` in seconds, and the episode's count of `invalid_actions`.
    Once every job has ended, it also has `figures`, such as `makespan` and `mean_jct`.
    """

    def __init__(self, part: Part, workload: Path, program: Path = "fedsched", seed: int | None = None,
                 **flags: object) -> None:
        self._first_seed = seed
        self._process = EnvProcess(program, {"part": part, "workload": workload, **flags})
        greeting = self._process.greeting
        self.part = part
        self.features: str = greeting["features"]
        self.columns: list[str] = greeting["columns"]
        self._shape: tuple[int, int] = (greeting["rows"], len(self.columns))
        self._mask = np.ones(greeting["actions"], dtype=np.bool_)
        self.observation_space = gymnasium.spaces.Box(-greeting["largest"], greeting["largest"], self._shape)
        self.action_space = gymnasium.spaces.Discrete(greeting["actions"])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """With a seed, the episode has the estimates and the failures of `fedsched replay --seed`."""
        seed = self._first_seed if seed is None else seed
        self._first_seed = None
        super().reset(seed=seed)
        return self._read(self._process.ask("reset", int(self.np_random.integers(2**31)) if seed is None else seed))

    def step(self, action: SupportsInt) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """An action that the mask rules out is counted, and a heuristic decides in its place."""
        answer = self._process.ask("action", int(action))
        observation, info = self._read(answer)
        return observation, float(answer["reward"]), answer["terminated"], answer["truncated"], info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are valid now. MaskablePPO asks by this name."""
        return self._mask

    def close(self) -> None:
        self._process.close()

    def _read(self, answer: dict[str, Any]) -> tuple[Observation, dict[str, Any]]:
        observation = np.zeros(self._shape, dtype=np.float32)
        observation.reshape(-1)[: len(answer["observation"])] = answer["observation"]
        self._mask = np.array(answer["mask"], dtype=np.bool_)
        info = {key: answer[key] for key in ("time", "elapsed", "invalid_actions", "figures") if key in answer}
        info["action_mask"] = self._mask.astype(np.int8)  # as `action_space.sample` takes it
        return observation, info


def make(part: Part, workload: Path, federation: Path | None = None, **flags: Any) -> SchedulingEnv:
    """Starts an environment. Further keywords are flags of `fedsched env`, such as `reward="makespan"`.

    `program` names the fedsched executable, if that is not on the PATH. Raises FedschedError for bad input.
    """
    arguments: dict[str, Any] = {"part": part, "workload": workload, "federation": federation, **flags}
    env = SchedulingEnv(**arguments)
    env.spec = EnvSpec(ENV_ID, f"{__name__}:SchedulingEnv", kwargs=arguments)
    return env


gymnasium.register(ENV_ID, f"{__name__}:SchedulingEnv")
