"""Train scheduling policies in `fedsched.gym`, and hand their weights to fedsched with `fedsched.weights`."""

from fedsched import gym, weights
from fedsched.process import FedschedError

__all__ = ["FedschedError", "gym", "weights"]
