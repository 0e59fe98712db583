"""Writes a trained network as the file that `fedsched model import` reads."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fedsched.gym import SchedulingEnv


def save(path: str | os.PathLike[str], env: SchedulingEnv, modules: Iterable[Any]) -> None:
    """Saves PyTorch modules that were trained in `env`: Linear layers, with a ReLU between each two.

    The network maps either the flattened observation to a value for each action, or one row to that action's value.
    """
    modules = list(modules)
    kinds = [type(module).__name__ for module in modules]
    if kinds != ["Linear", "ReLU"] * (len(modules) // 2) + ["Linear"]:
        raise ValueError(f"fedsched runs Linear layers with a ReLU between each two, and these are {kinds}")
    layers = []
    for linear in modules[::2]:
        weight = linear.weight.tolist()
        layers.append({"weight": weight, "bias": [0.0] * len(weight) if linear.bias is None else linear.bias.tolist()})
    Path(path).write_text(json.dumps({"part": env.part, "features": env.features, "layers": layers}, allow_nan=False))
