# Package installation for tools/setup.sh and .ci/run, which source this file.

fail() {
  echo "$0: error: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || fail "packages are missing; run this as root, or install sudo"
    sudo "$@"
  fi
}

is_installed() { [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]; }

is_available() { apt-get install --simulate "$1" &>/dev/null; }

lists_updated=
update_package_lists() {
  # One unreachable repository fails the update, and need not stop the install.
  [[ -n $lists_updated ]] || as_root apt-get update -qq || true
  lists_updated=yes
}

install_packages() {
  command -v apt-get >/dev/null || fail "this needs apt; docs/building.md lists what to install"
  local package missing=()
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
