#!/usr/bin/env bash
# Builds the wheel for Arm Linux, and tests it under qemu. Arguments go to pytest.
source "$(dirname "$0")/common.sh"

debian_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user-static
rustup target add aarch64-unknown-linux-gnu
conda_environment "$work/python" --platform linux-aarch64 python=3.12

# With qemu's default processor, NumPy itself gets `dot` wrong.
export PLYGROUND_EMULATOR=qemu QEMU_CPU=neoverse-n1 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
# Emulated Python is many times slower, so a test may take longer.
export PYTEST_TIMEOUT=3000
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64-static

# Python takes this script for itself, so the processes that it starts are emulated too.
python=$work/python/bin/python
rm -f "$python"
printf '#!/bin/sh\nexec qemu-aarch64-static -0 "$0" "%s" "$@"\n' "$work/python/bin/python3.12" >"$python"
chmod +x "$python"

build_wheel --target aarch64-unknown-linux-gnu --compatibility linux
install_wheel "$work/python/lib/python3.12/site-packages" \
  --python-platform aarch64-manylinux_2_28 --python-version 3.12 pip
"$python" -m pip install --quiet --root-user-action ignore --no-index --no-deps --force-reinstall "$wheel"
check "$python" "$@"
# These hold each NEON kernel equal to the portable one.
[ $# -gt 0 ] || cargo test --locked --target aarch64-unknown-linux-gnu
