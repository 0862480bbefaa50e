#!/usr/bin/env bash
# Builds the wheel for Python 3.14 without a GIL, and tests it. Arguments go to pytest.
source "$(dirname "$0")/common.sh"

conda_environment "$work/python" python-freethreading=3.14
python=$work/python/bin/python

build_wheel --interpreter "$python" --compatibility linux
uv --system-certs pip install --quiet --python "$python" --reinstall-package plyground \
  --only-binary :all: --group test-platform "plyground[play,rl,cluster] @ file://$wheel"
check "$python" "$@"
