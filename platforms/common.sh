# What the platforms' scripts share. They run on x86-64 Debian, and need rustup and micromamba.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
# Toolchains, interpreters and wheels are kept here, so a second run is quick.
work=${PLATFORMS_DIR:-$root/target/platforms}/$(basename "$0" .sh)
mkdir -p "$work"
export CARGO_TARGET_DIR=$work/cargo
# An emulated Python is slow to compile its modules, so it keeps them.
unset PYTHONPATH PYTHONDONTWRITEBYTECODE

debian_packages() {
  if ! dpkg -s "$@" >/dev/null 2>&1; then
    local sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
  fi
}

# conda_environment FOLDER [--platform NAME] PACKAGE...
conda_environment() {
  if [ ! -e "$1/.complete" ]; then
    rm -rf "$1"
    micromamba create --quiet --yes --override-channels -c conda-forge -p "$@"
    touch "$1/.complete"
  fi
}

# Builds the wheel with these options of maturin's, and sets $wheel.
build_wheel() {
  rm -rf "$work/dist"
  maturin build --locked --profile "${PROFILE:-release}" --out "$work/dist" "$@"
  wheel=$(echo "$work"/dist/*.whl)
}

# install_wheel FOLDER OPTION...: the wheel and the tests' tools, for the platform that uv is told of.
install_wheel() {
  uv --system-certs pip install --quiet --target "$@" --reinstall-package plyground \
    --only-binary :all: --group test-platform polars "plyground[play,rl,cluster] @ file://$wheel"
}

# check PYTHON [PYTEST_OPTION...]: the tour, and then the tests.
check() {
  [ $# -gt 1 ] || "$1" -I tests/support/tour.py all
  "$1" -m pytest -p no:cacheprovider "${@:2}"
}
