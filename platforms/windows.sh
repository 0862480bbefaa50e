#!/usr/bin/env bash
# Builds the Windows wheel with MinGW, and tests it under Wine. Arguments go to pytest.
source "$(dirname "$0")/common.sh"

debian_packages gcc-mingw-w64-x86-64-win32 wine wine64
rustup target add x86_64-pc-windows-gnu
# The space in the folder's name is part of the test.
python_home="$work/Python 3.12"
conda_environment "$python_home" --platform win-64 python=3.12

export PLYGROUND_EMULATOR=Wine WINEPREFIX=$work/wine WINEDEBUG=-all WINE=/usr/lib/wine/wine64
# Microsoft's own C runtime comes with that Python. Wine's Mono, Gecko and menus are not wanted.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe="
export WINEPATH="Z:$python_home;Z:$python_home/Library/bin;Z:$python_home/Scripts"
if [ ! -e "$WINEPREFIX/.complete" ]; then
  $WINE winecfg -v win10
  x86_64-w64-mingw32-gcc -shared -o "$python_home/bcryptprimitives.dll" platforms/wine/prng.c
  rm "$python_home/DLLs/_wmi.pyd"  # Wine 8 aborts in it.
  cp platforms/wine/sitecustomize.py "$python_home/Lib/site-packages"
  touch "$WINEPREFIX/.complete"
fi
trap '/usr/lib/wine/wineserver -k || true' EXIT

# Python finds its standard streams under Wine only if they are pipes. Wine's own processes may
# hold those open, so nothing waits for `cat`.
windows_python() { : | $WINE "$python_home/python.exe" "$@" > >(cat) 2>&1; }

PYO3_CROSS_LIB_DIR=$python_home/libs build_wheel --target x86_64-pc-windows-gnu
install_wheel "$python_home/Lib/site-packages" --python-platform windows --python-version 3.12 pip
# Windows's own pip makes the commands' launchers.
windows_python -m pip install --quiet --no-index --no-deps --force-reinstall "Z:$wheel"
check windows_python "$@"
