#!/usr/bin/env bash
# Runs the CPU tests under AddressSanitizer and UndefinedBehaviorSanitizer, in build/sanitized. Run scripts/test.sh
# first. Arguments go to CTest.
set -euo pipefail
cd "$(dirname "$0")/.."

cmake -S . -B build/sanitized -G Ninja -DHAYATE_TESTS=ON -DHAYATE_SANITIZE=ON -DHAYATE_CUDA=OFF \
    -DCMAKE_PREFIX_PATH="$PWD/build/dispersion"
cmake --build build/sanitized -j "${JOBS:-2}"
# Open MPI does not free all that it takes, and some tests preload a library of their own.
export ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0
OMP_WAIT_POLICY=passive ctest --test-dir build/sanitized --output-on-failure "$@"
