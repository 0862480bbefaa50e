"""What a user's subclass adds to an evaluator, which pickles, copies and new weights must keep."""

import functools
import io
import pickle
from types import FunctionType, MemberDescriptorType
from typing import Any

from plyground._base.evaluator import Evaluator

#: What our classes keep in an evaluator. All of it follows from the weights.
_OUR_ATTRIBUTES = frozenset({"_weights", "_model", "_heuristic", "_digest", "_scales"})


def own_attributes(evaluator: Evaluator) -> dict[str, Any]:
    """The attributes that its user gave it, but for those that are computed on demand."""
    state = object.__getstate__(evaluator)
    slots = state[1] if isinstance(state, tuple) else {}
    return {
        name: value
        for name, value in (vars(evaluator) | slots).items()
        if name not in _OUR_ATTRIBUTES
        and not isinstance(getattr(type(evaluator), name, None), functools.cached_property)
    }


def _is_slot(evaluator: Evaluator, name: str) -> bool:
    return isinstance(getattr(type(evaluator), name, None), MemberDescriptorType)


def set_attributes(evaluator: Evaluator, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        if _is_slot(evaluator, name):
            object.__setattr__(evaluator, name, value)
        else:
            vars(evaluator)[name] = value


def pickled_state(evaluator: Evaluator, attributes: dict[str, Any]) -> object:
    """Attributes as `__reduce__` gives them, with any from `__slots__` apart."""
    slots = {name: value for name, value in attributes.items() if _is_slot(evaluator, name)}
    others = {name: value for name, value in attributes.items() if name not in slots}
    return (others, slots) if slots else others or None


def differences(evaluator: Evaluator, other: Evaluator) -> dict[str, Any]:
    """Its own attributes that `other` lacks, or has with other contents."""
    theirs = own_attributes(other)
    return {
        name: value
        for name, value in own_attributes(evaluator).items()
        if name not in theirs or _contents(value, evaluator) != _contents(theirs[name], other)
    }


def have_same_attributes(first: Evaluator, second: Evaluator) -> bool:
    return not differences(first, second) and not differences(second, first)


def _contents(value: Any, owner: Evaluator) -> object:
    """Something to compare, even for arrays, functions and objects that have no `==`."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: Any) -> object:
            if isinstance(part, FunctionType) and part.__closure__ is not None:
                return id(part.__code__), [cell.cell_contents for cell in part.__closure__]
            if isinstance(part, FunctionType):
                return id(part.__code__), part.__defaults__
            return "owner" if part is owner else id(part) if isinstance(part, type) else None

    written = io.BytesIO()
    try:
        Pickler(written).dump(value)
    except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
        return type(value)
    return written.getvalue()
