# shellcheck shell=bash
# Shared by the scripts beside it, which run in the project's root.

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here: docs/building.md says how to build with plain CMake." >&2
        return 1
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# Puts the linters and the tests' Python packages into .venv.
install_python_tools() {
    install_packages python3-venv
    [[ -x .venv/bin/python ]] || /usr/bin/python3 -m venv .venv
    .venv/bin/pip install -q -r scripts/requirements.txt
}

# Finds CUDA 12 or newer. A machine with a card but no such toolkit gets conda-forge's, in build/cuda.
find_cuda() {
    local nvcc driver
    for nvcc in "${CUDACXX:-nvcc}" "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" "$PWD/build/cuda/bin/nvcc"; do
        if [[ $("$nvcc" --version 2>/dev/null) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12)); then
            CUDACXX=$(command -v "$nvcc")
            export CUDACXX NCCL_ROOT=${NCCL_ROOT:-${CUDACXX%/bin/nvcc}}
            return 0
        fi
    done
    [[ $(nvidia-smi 2>/dev/null) =~ CUDA\ Version:\ ([0-9]+)\.([0-9]+) ]] || return 0
    driver=${BASH_REMATCH[1]}.${BASH_REMATCH[2]}
    if ((BASH_REMATCH[1] < 12)) || ! command -v micromamba >/dev/null; then
        echo "This machine has a GPU, but no CUDA 12 toolkit and driver, so the build is for --device cpu only." >&2
        echo "Install them (or the driver and micromamba), remove build/, and run this again." >&2
        export CUDA_VISIBLE_DEVICES=
        return 0
    fi
    # A driver cannot compile the PTX of a toolkit newer than itself.
    micromamba create -q -y -p "$PWD/build/cuda" -c conda-forge --override-channels "cuda-version>=12,<=$driver" \
        cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static libcublas-dev libcusolver-dev libcusparse-dev \
        libnvjitlink-dev nccl
    export CUDACXX=$PWD/build/cuda/bin/nvcc NCCL_ROOT=$PWD/build/cuda
}

# Puts conda-forge's D3 and D4 into build/dispersion, for the tests. Its BLAS and run-time libraries stay behind, since
# they would take the place of the system's.
install_dispersion() {
    local root=$PWD/build/dispersion
    [[ ! -d $root ]] || return 0
    if ! command -v micromamba >/dev/null ||
        ! micromamba create -q -y -p "$root.all" -c conda-forge --override-channels 'simple-dftd3=1' 'dftd4=4'; then
        echo "micromamba is missing or has failed, so no test compares D3 and D4 with their libraries." >&2
        return 0
    fi
    mkdir -p "$root.part"/{lib,include}
    cp -a "$root.all"/lib/lib{s-dftd3,dftd4,mctc-lib,multicharge,jonquil,toml-f}.so* "$root.part/lib"
    cp "$root.all"/include/{s-dftd3,dftd4}.h "$root.part/include"
    rm -r "$root.all"
    mv "$root.part" "$root"
}

# Installs what is missing and builds. The arguments go to CMake.
build_hayate() {
    install_packages g++ cmake ninja-build libopenblas-openmp-dev libopenmpi-dev openmpi-bin \
        libscalapack-openmpi-dev libxc-dev libfmt-dev libcli11-dev nlohmann-json3-dev libhdf5-dev libicu-dev
    find_cuda
    # Make would compile one layer after the other.
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B build "$@"
    # The largest files take 3 GB each to compile.
    local cores by_memory
    cores=$(nproc)
    by_memory=$(awk '/MemTotal/ {print int($2 / 3500000) + 1}' /proc/meminfo)
    cmake --build build -j $((cores < by_memory ? cores : by_memory))
}
