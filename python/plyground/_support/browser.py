"""Python in a browser (Pyodide), which has no threads, processes or sockets."""

import importlib
import importlib.util
import sys

IS_BROWSER = sys.platform == "emscripten"


def refuse(work: str, needs: str) -> None:
    if IS_BROWSER:
        raise NotImplementedError(f"{work} cannot run in a browser, which has no {needs}")


def load(package: str, users: str) -> None:
    """Fetches one of Pyodide's large packages when it is first needed."""
    if not IS_BROWSER or importlib.util.find_spec(package):
        return
    ffi, pyodide = map(importlib.import_module, ("pyodide.ffi", "pyodide_js"))
    # Only some browsers let Python wait for a download.
    if ffi.can_run_sync():
        quiet = ffi.to_js({"messageCallback": _ignore, "errorCallback": _ignore})
        ffi.run_sync(pyodide.loadPackage(package, quiet))
        importlib.invalidate_caches()
    if not importlib.util.find_spec(package):
        raise ModuleNotFoundError(
            f"{users} need {package}, which this browser has not loaded: run `import {package}` "
            "in a cell while you are online",
            name=package,
        )


def _ignore(*_: object) -> None:
    pass
