"""Assembles the JupyterLite site: `build_site.py WORK SITE`, after `lite.sh` has filled WORK.

The site holds Pyodide, and every wheel that the course needs but for Matplotlib. Pyodide's lock
file names them, so that an `import` fetches them. Its other packages stay on Pyodide's own server.
"""

import hashlib
import importlib.metadata
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from jupyterlite_pyodide_kernel.constants import (
    PYODIDE_CDN_URL,
    PYODIDE_KERNEL_PLUGIN_ID,
    PYODIDE_PYTHON_VERSION,
)
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
KERNEL_NEEDS = ["micropip", "ipython", "jedi", "comm"]
#: Their Python must match their JavaScript, which the site takes from this environment.
WIDGETS = ["anywidget", "ipywidgets"]
ONLY_JAVASCRIPT = {"jupyterlab-widgets", "widgetsnbextension"}
MARKERS = {
    "sys_platform": "emscripten",
    "platform_system": "Emscripten",
    "python_version": PYODIDE_PYTHON_VERSION,
    "python_full_version": f"{PYODIDE_PYTHON_VERSION}.0",
    "extra": "",
}


def lock_entry(wheel: Path) -> dict:
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.partition("/")[0].removesuffix(".py") for name in archive.namelist()}
        (info,) = (top for top in tops if top.endswith(".dist-info"))
        found = importlib.metadata.PathDistribution(zipfile.Path(archive, f"{info}/"))
        name, version, required = found.name, found.version, map(Requirement, found.requires or ())
    needs = {
        canonicalize_name(r.name) for r in required if not r.marker or r.marker.evaluate(MARKERS)
    }
    return {
        "name": canonicalize_name(name),
        "version": version,
        "file_name": wheel.name,
        "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        "imports": sorted(filter(str.isidentifier, tops)),
        "depends": sorted(needs - ONLY_JAVASCRIPT),
        "install_dir": "site",
        "package_type": "package",
    }


def download(name: str, lock: dict, folder: Path) -> Path:
    """In the version that Pyodide's other packages were tested with, if it has one."""
    version = lock["packages"].get(name, {}).get("version")
    version = importlib.metadata.version(name) if name in WIDGETS else version
    # PyPI has NumPy for the browser only from a later version on.
    wanted = f"{name}=={version}" if version and name != "numpy" else name
    if not (folder / wanted).exists():
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", wanted]
        command += ["--only-binary=:all:", f"--python-version={PYODIDE_PYTHON_VERSION}"]
        command += [f"--platform=pyemscripten_{lock['info']['abi_version']}_wasm32"]
        subprocess.run([*command, "--dest", folder / wanted], check=True)
    return next((folder / wanted).glob("*.whl"))


def assemble_pyodide(work: Path, folder: Path) -> None:
    shutil.copytree(work / "npm" / "node_modules" / "pyodide", folder)
    lock = json.loads((folder / "pyodide-lock.json").read_text(encoding="utf-8"))
    for entry in lock["packages"].values():
        entry["file_name"] = f"{PYODIDE_CDN_URL}/{entry['file_name']}"
    (ours,), names = work.glob("dist/*.whl"), ["plyground", *KERNEL_NEEDS, *WIDGETS]
    for name in names:
        wheel = ours if name == "plyground" else download(name, lock, work / "wheels")
        shutil.copy(wheel, folder)
        entry = lock["packages"][name] = lock_entry(wheel)
        names += [need for need in entry["depends"] if need not in names]
    lock["packages"]["plyground"]["depends"].append("anywidget")
    (folder / "pyodide-lock.json").write_text(json.dumps(lock), encoding="utf-8")


def main(work: Path, site: Path) -> None:
    source = work / "source"
    shutil.rmtree(source, ignore_errors=True)
    assemble_pyodide(work, source / "static" / "pyodide")
    shutil.copytree(ROOT / "notebooks", source / "files", ignore=shutil.ignore_patterns(".*"))
    # Without a network Matplotlib fails to load, and the kernel starts all the same.
    kernel = {"loadPyodideOptions": {"packages": ["plyground", "matplotlib"]}}
    config = {"appName": "plyground", "litePluginSettings": {PYODIDE_KERNEL_PLUGIN_ID: kernel}}
    settings = {"jupyter-lite-schema-version": 0, "jupyter-config-data": config}
    (source / "jupyter-lite.json").write_text(json.dumps(settings), encoding="utf-8")
    if (site / "jupyter-lite.json").exists():
        shutil.rmtree(site)
    command = ["jupyter", "lite", "build", "--no-sourcemaps", "--output-dir", site]
    subprocess.run(command, cwd=source, check=True, stdout=subprocess.DEVNULL)
    print(f"Copy {site} to any web server, or try it: python3 -m http.server --directory {site}")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
