#!/usr/bin/env bash
# Installs the last commit with pip, from a checkout, a wheel and a git URL, and tests each.
set -euo pipefail
cd "$(dirname "$0")/../.."
python=${1-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone -q . "$work/checkout"
# A build folder in the usual place lets ccache give the objects of the library.
offline=(--quiet --no-build-isolation --no-index --no-deps --config-settings builddir=build)

install_and_test() {
  echo "pip install $1"
  rm -rf "$work/site"
  "$python" -m pip install "${offline[@]}" --target "$work/site" "$1"
  PYTHONPATH=$work/site "$python" -B -m unittest discover -s "$work/checkout/python/tests"
  diff <(cd "$work/site" && find symwalk -name '*.py*' ! -name '*.pyc' | sort) \
    <(cd "$work/checkout/python" && find symwalk -name '*.py*' | sort)
}

install_and_test "$work/checkout"
"$python" -m pip wheel "${offline[@]}" --wheel-dir "$work/wheels" "$work/checkout"
install_and_test "$work"/wheels/symwalk-*.whl
install_and_test "git+file://$work/checkout"
