#!/usr/bin/env bash
# Builds the course as a static JupyterLite site, in lite/.
source "$(dirname "$0")/common.sh"

rustup target add wasm32-unknown-emscripten
conda_environment "$work/emscripten" emscripten=4.0.9
if [ ! -e "$work/tools/.complete" ]; then
  uv --system-certs venv --quiet --clear --seed "$work/tools"
  uv --system-certs pip install --quiet --python "$work/tools/bin/python" --group lite
  touch "$work/tools/.complete"
fi
pyodide=$("$work/tools/bin/python" -c \
  "from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION; print(PYODIDE_VERSION)")
(
  export PATH=$PATH:$work/emscripten/bin
  # The Binaryen that comes with that Emscripten is too old for Rust's output.
  npm install --silent --prefix "$work/npm" "pyodide@$pyodide" binaryen@123
  export EM_BINARYEN_ROOT=$work/npm/node_modules/binaryen
  export MATURIN_PYEMSCRIPTEN_PLATFORM_VERSION=2026_0
  # Emscripten refuses the dollar signs in Rust's older names for symbols. Every browser that runs
  # Pyodide has vector instructions.
  export CARGO_TARGET_WASM32_UNKNOWN_EMSCRIPTEN_RUSTFLAGS="-C symbol-mangling-version=v0 -C target-feature=+simd128"
  build_wheel --target wasm32-unknown-emscripten --interpreter python3.14
)
PATH=$work/tools/bin:$PATH python platforms/browser/build_site.py "$work" "${LITE:-$root/lite}"
