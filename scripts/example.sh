#!/usr/bin/env bash
# Installs what is missing, builds build/hayate and runs an example. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

build_hayate "$@"
build/hayate inputs/caffeine.xyz --method pbe --basis def2-svp
