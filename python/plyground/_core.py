"""Python prefers the extension of this name, so this module runs only where that is not built.

It also shows `_core` to import-linter, which reads only Python source.
"""

raise ImportError("plyground's extension is not built: in a checkout, run `make build`")
