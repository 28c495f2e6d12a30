#!/usr/bin/env bash
# Installs what is missing, builds build/hayate and the tests, and runs them. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

install_packages libgtest-dev libgmock-dev python3
build_hayate -DHAYATE_TESTS=ON "$@"
ctest --test-dir build --output-on-failure --no-tests=error -j 2
