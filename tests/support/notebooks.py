"""Runs the course's notebooks. As a script, it renews the outputs of those named, or of all."""

import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
COURSE = ROOT / "python" / "plyground" / "course"
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
WIDGET = "application/vnd.jupyter.widget-view+json"


def read(path):
    return nbformat.read(path, as_version=4)


def execute(notebook, folder):
    """Runs every cell, and keeps only the outputs that read the same without a kernel."""
    client = NotebookClient(
        notebook,
        startup_timeout=180,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
    )
    # On a busy machine, the threads of a matrix product spend their time waiting for each other.
    client.execute(env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            # A finished progress bar leaves an empty output.
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
            for output in cell.outputs:
                output.get("data", {}).pop(WIDGET, None)
    return notebook


def refresh(path):
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(execute(read(path), folder), path)


if __name__ == "__main__":
    for path in sys.argv[1:] or NOTEBOOKS:
        refresh(path)
