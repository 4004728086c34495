#!/bin/bash
# Installs what is missing on Debian or Ubuntu, builds into build/ and runs an example kernel.
#
#   tools/setup.sh [--test] [CMAKE_OPTION...]
#
# With --test it also builds and runs the tests.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/apt.sh

tests=OFF
case "${1:-}" in
  --test) tests=ON; shift ;;
  -h | --help) sed -n '2,6s/^# \?//p' tools/setup.sh; exit ;;
esac

packages=(g++ cmake ninja-build libvulkan-dev vulkan-validationlayers mesa-vulkan-drivers
          glslang-tools glslang-dev spirv-tools spirv-headers libfmt-dev nlohmann-json3-dev
          libcli11-dev libpng-dev opencl-c-headers)
if [[ $tests == ON ]]; then
  packages+=(libgtest-dev libgmock-dev git dpkg-dev file python3 python3-numpy zsh groff-base
             ocl-icd-opencl-dev clinfo python3-pyopencl oclgrind)
fi
install_packages "${packages[@]}"

# Clang and llvm-spirv must be of one version. Keep a pair that is there, or take the first on offer.
llvm_versions=(15 19 18 17 16 20 21 22)
first_llvm() {
  for version in "${llvm_versions[@]}"; do
    if "$1" "clang-$version" && "$1" "llvm-spirv-$version"; then echo "$version"; return; fi
  done
}
if [[ -z $(first_llvm is_installed) ]]; then
  update_package_lists
  llvm=$(first_llvm is_available)
  [[ -n $llvm ]] || fail "apt offers no clang-N with an llvm-spirv-N"
  install_packages "clang-$llvm" "llvm-spirv-$llvm"
fi

# A build folder that exists keeps its generator.
CMAKE_GENERATOR=Ninja cmake -S . -B build -DCLPRINTF2VK_BUILD_TESTS=$tests "$@"
cmake --build build --parallel "$(nproc)"

build/bin/vk-run shaders/examples/hello.cl --global 4 --sort --arg 7 --arg 'f32[]=0.5,1.5,2.5,3.5'

if [[ $tests == ON ]]; then
  ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error
fi
