"""A PyTorch module behind the plain function that a search calls."""

import contextlib
import itertools
import os
import threading
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from plyground._support import checks
from plyground._support.text import shortened

#: By a module's identity. One thread must not restore its training mode during another's call.
_locks = weakref.WeakValueDictionary[int, Any]()
_is_newly_forked = False


def _note_fork() -> None:
    global _is_newly_forked
    _is_newly_forked = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def _leave_inherited_threads() -> None:
    """GNU OpenMP hangs in a forked child that asks for the threads which its parent started."""
    global _is_newly_forked
    if _is_newly_forked:
        _is_newly_forked = False
        torch.set_num_threads(1)


@contextlib.contextmanager
def _evaluating(module: torch.nn.Module) -> Iterator[None]:
    # A frozen TorchScript module has no mode.
    modes = [(part, getattr(part, "training", False)) for part in module.modules()]
    if not any(is_training for _, is_training in modes):
        yield
        return
    try:
        module.eval()
        yield
    finally:
        # Parents come first, so a part that the user holds in another mode is set after its own.
        for part, is_training in modes:
            if getattr(part, "training", False) != is_training:
                part.train(is_training)


def _checked_device(device: Any) -> torch.device:
    if not isinstance(device, str | int | torch.device):
        raise TypeError(f"device must be a torch.device or its name, not {type(device).__name__}")
    try:
        return torch.empty(0, device=device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = shortened(str(error).partition("\n")[0])
        raise ValueError(f"the device {shortened(repr(device))} cannot be used: {cause}") from None


class Network:
    """Maps observations to policy logits and values, all as NumPy arrays."""

    def __init__(self, module: torch.nn.Module, device: Any, name: str | None) -> None:
        checks.function("module", module)
        if not isinstance(module, torch.nn.Module):
            raise TypeError(f"module must be a torch.nn.Module, not {type(module).__name__}")
        # `torch.compile` and TorchScript wrap the user's class.
        inner = getattr(module, "_orig_mod", module)
        usual = getattr(inner, "original_name", type(inner).__name__)
        self.name = checks.optional_text("name", name) or usual
        self._device = None if device is None else _checked_device(device)
        self.module = module if device is None else module.to(self._device)
        self._lock = _locks.setdefault(id(module), threading.RLock())

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=_locks.setdefault(id(state["module"]), threading.RLock()))

    def __repr__(self) -> str:
        return f"<network {self.name}>"

    def _input(self, observations: NDArray[np.float32]) -> torch.Tensor:
        """The weights are asked each time, as the user may move or convert the module."""
        weights = itertools.chain(self.module.parameters(), self.module.buffers())
        like = next((tensor for tensor in weights if tensor.is_floating_point()), None)
        given = torch.from_numpy(np.array(observations, np.float32, order="C"))
        return given.to(self._device) if like is None else given.to(like.device, like.dtype)

    def __call__(
        self, observations: NDArray[np.float32]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        _leave_inherited_threads()
        # In inference mode, a tensor that the module keeps for later could not be trained with.
        with self._lock, _evaluating(self.module), torch.no_grad():
            answer = self.module(self._input(observations))
            parts = answer if isinstance(answer, tuple | list) else [answer]
            if len(parts) != 2 or not all(isinstance(part, torch.Tensor) for part in parts):
                found = shortened(", ".join(type(part).__name__ for part in parts))
                raise TypeError(
                    f"{self.name} must return two tensors, policy logits and values, not ({found})"
                )
            logits, values = (p.to("cpu", torch.float32, copy=True).numpy() for p in parts)
        return logits, values
