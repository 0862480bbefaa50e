# Builds a wheel for each platform and tests it there, and builds the source archive. It publishes
# nothing.
name: Wheels

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    name: ${{ matrix.platform }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        platform: [linux-x86_64, linux-aarch64, macos-arm64, macos-x86_64, windows-x86_64]
        # The wheel is abi3, so one built for the oldest Python serves all later ones with a GIL.
        python: ["3.11", "3.14t"]
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04 }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm }
          - { platform: macos-arm64, runner: macos-15 }
          - { platform: macos-x86_64, runner: macos-15-intel }
          - { platform: windows-x86_64, runner: windows-2025 }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out dist --interpreter ${{ matrix.python }}
          manylinux: "2014"
      - name: Use the wheel with no extras, and then with all
        run: |
          wheel=$(echo dist/*.whl)
          python -m pip install "$wheel"
          python -I tests/support/tour.py
          python -m pip install "${wheel}[all]"
          python -I tests/support/tour.py all
      - name: Run the tests against the installed wheel
        run: |
          python -m pip install "pip>=25.1"
          python -m pip install --group test-platform ${{ matrix.python == '3.11' && 'polars' || '' }}
          python -m pytest
      - name: Hold each instruction set equal to the portable code
        if: matrix.python == '3.11'
        run: cargo test --locked
      - uses: actions/upload-artifact@v5
        with:
          name: wheel-${{ matrix.platform }}-${{ matrix.python }}
          path: dist

  archive:
    name: source archive
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v5
        with:
          name: source-archive
          path: dist
