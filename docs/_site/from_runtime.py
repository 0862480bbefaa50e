"""A Griffe extension that shows each name as Python's users meet it."""

import re

import griffe

from plyground import _core

DOCTEST = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)


def native_docstring(path):
    """The extension's types are in its stubs, but its docstrings are in the Rust source."""
    member = _core
    for name in path.removeprefix("plyground._core.").split("."):
        member = getattr(member, name, None)
    return member.__doc__ if callable(member) or hasattr(member, "__get__") else None


class FromRuntime(griffe.Extension):
    def on_instance(self, *, obj, **_):
        is_native = obj.path.startswith("plyground._core.")
        if is_native and not obj.docstring and (text := native_docstring(obj.path)):
            obj.docstring = griffe.Docstring(text, parent=obj, parser="google")
        if obj.docstring:
            obj.docstring.value = DOCTEST.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)

    def on_class_instance(self, *, cls, **_):
        """An agent or a named tuple takes its fields as arguments, as a dataclass does."""
        is_agent = any(d.callable_path.endswith(".agent.settings") for d in cls.decorators)
        if is_agent or "NamedTuple" in map(str, cls.bases):
            name = griffe.ExprName("dataclasses.dataclass")
            cls.decorators.append(griffe.Decorator(name, lineno=None, endlineno=None))

    def on_class_members(self, *, cls, **_):
        """A native class takes its arguments in `__new__`, where the templates do not look."""
        if cls.path.startswith("plyground._core.") and "__new__" in cls.members:
            _, *parameters = cls.members["__new__"].parameters
            parameters = griffe.Parameters(griffe.Parameter("self"), *parameters)
            cls.set_member("__init__", griffe.Function("__init__", parameters=parameters))
