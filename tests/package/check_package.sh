#!/bin/bash
# Uses the project as its users do, away from the checkout.
#
#   check_package.sh SOURCE_FOLDER BUILD_FOLDER installed|archives|fetched
set -euxo pipefail
source=$1 build=$2
scratch=$(mktemp -d "${TMPDIR:-/tmp}/clprintf2vk package.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

run_main_job() {
  "$1/bin/clprintf2vk" "$1/share/doc/clprintf2vk/shaders/examples/hello.cl" -o hello.vk.spv
  "$1/bin/vk-run" hello.vk.spv --global 2 --sort --arg 7 --arg 'f32[]=0.5,1.5' > hello.txt
  printf 'work-item 0: 7,  0.50, even\nwork-item 1: 8,  1.50, odd\n' | diff - hello.txt
}

use_from_consumer() {
  cp -r "$source/tests/package/consumer" consumer
  cmake -S consumer -B consumer-build -G Ninja "$@"
  for factor in 3 5; do
    # The second round shows that a changed header is noticed.
    echo "#define FACTOR $factor" > consumer/include/factor.h
    cmake --build consumer-build --parallel "$(nproc)" --target consumer
    test -s consumer-build/kernels/scale.json
    test "$(consumer-build/consumer consumer-build/kernels/scale.vk.spv)" = \
      "scaled 14 to $((14 * factor + 100)), and the host sees $((14 * factor + 100))"
  done
}

installed() {
  cmake --install "$build" --prefix "$scratch/first"
  mv first moved
  if grep -rlF "$source" moved/include moved/lib*/ --include '*.cmake' --include '*.h'; then exit 1; fi
  run_main_job moved
  use_from_consumer -DCMAKE_PREFIX_PATH="$scratch/moved"
}

archives() {
  cpack --config "$build/CPackConfig.cmake" -B "$scratch/packages"
  mkdir tarball
  tar -xf packages/*.tar.gz -C tarball --strip-components 1
  run_main_job tarball
  dpkg-deb --extract packages/*.deb deb
  run_main_job deb/usr
  [[ $(dpkg-deb --field packages/*.deb Depends) == *libvulkan1* ]]
}

fetched() {
  # A repository of the sources as they are now, committed or not.
  git init -q -b main origin
  cp -r "$source"/{CMakeLists.txt,cmake,runner,shaders,tools,translator} origin
  git -C origin add -A
  git -C origin -c user.name=test -c user.email= commit -qm snapshot
  use_from_consumer -DCLPRINTF2VK_URL="file://$scratch/origin"
}

"$3"
