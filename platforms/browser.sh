#!/usr/bin/env bash
# Builds the JupyterLite site, tests its Python under Node, and then uses it in Chromium. Arguments
# go to pytest.
source "$(dirname "$0")/common.sh"

debian_packages chromium
export LITE=$work/site
platforms/lite.sh
if [ ! -d "$work/wheels" ]; then
  # Later versions of Hypothesis are compiled.
  python -m pip download --quiet --only-binary :all: --platform any --python-version 3.14 \
    --dest "$work/wheels" pytest pytest-timeout hypothesis==6.140.3
  rm "$work"/wheels/pygments-*  # The site has it.
fi

pyodide() { "$work/../lite/emscripten/bin/node" platforms/browser/python.mjs "$LITE" "$work/wheels" "$@"; }

[ $# -gt 0 ] || pyodide tests/support/tour.py
# No timer can interrupt a test here, and there are no descriptors to capture.
pyodide -m pytest -p no:cacheprovider -p no:faulthandler --timeout 0 --capture sys "$@"
[ $# -gt 0 ] || python -m pytest -m slow tests/release/test_lite.py
