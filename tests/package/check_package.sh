#!/bin/bash
# Uses the project as its users do, away from the checkout.
#
#   check_package.sh SOURCE_FOLDER BUILD_FOLDER installed|archives|fetched
set -euxo pipefail
source=$1 build=$2
scratch=$(mktemp -d "${TMPDIR:-/tmp}/clprintf2vk package.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The prefix must hold everything, its manual's links must hold, and its README's examples must run.
check_installation() {
  local prefix=$scratch/$1 pattern
  while read -r pattern; do
    test -s "$(find "$prefix" -path "$prefix/$pattern" -print -quit)"
  done < "$source/tests/package/contents.txt"
  "$source/tools/check_links.py" "$prefix/share/doc/clprintf2vk"
  CLPRINTF2VK_TEST_INSTALLATION=$prefix "$build/tests/cli_tests" \
    --gtest_filter='*ManualTest*/README' | tee readme.txt
  grep -q 'PASSED.* 1 test' readme.txt
  use_front_ends "$prefix"
}

use_front_ends() {
  "$1/bin/vk-run" -- clinfo --list > platforms.txt
  grep -q clprintf2vk platforms.txt
  echo '__global__ void k(int n) { printf("%d\n", n * blockDim.x); }' > k.cu
  test "$("$1/bin/vk-run" k.cu --entry k --block 1 --arg n=7)" = 7
  echo 'int main() { k<<<1, 1>>>(8); return cudaDeviceSynchronize(); }' >> k.cu
  test "$("$1/bin/vk-run" k.cu)" = 8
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
  check_installation moved
  use_from_consumer -DCMAKE_PREFIX_PATH="$scratch/moved"
}

archives() {
  cpack --config "$build/CPackConfig.cmake" -B "$scratch/packages"
  mkdir tarball
  tar -xf packages/*.tar.gz -C tarball --strip-components 1
  check_installation tarball
  dpkg-deb --extract packages/*.deb deb
  check_installation deb/usr
  [[ $(dpkg-deb --field packages/*.deb Depends) == *libvulkan1* ]]
}

fetched() {
  # A repository of the sources as they are now, committed or not.
  git init -q -b main origin
  cp -r "$source"/{*.md,CMakeLists.txt,LICENSE,NOTICE,cmake,docs,runner,shaders,tests,tools,translator} \
    origin
  git -C origin add -A
  git -C origin -c user.name=test -c user.email= commit -qm snapshot
  use_from_consumer -DCLPRINTF2VK_URL="file://$scratch/origin" -DCLPRINTF2VK_INSTALL=ON
  cmake --build consumer-build --parallel "$(nproc)"
  cmake --install consumer-build --prefix "$scratch/from-git"
  rm -rf consumer-build origin
  check_installation from-git
}

"$3"
