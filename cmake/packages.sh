# shellcheck shell=bash

# The installed Debian packages and the names that they provide, one a line.
installed_packages() {
  dpkg-query --show --showformat '${db:Status-Status} ${Package},${Provides}\n' |
    sed -n 's/^installed //p' | tr ',' '\n' | awk 'NF { print $1 }'
}

# Installs those of the named Debian packages that are missing. Other systems are only told the names.
install_missing() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. You need your system's versions of: $*" >&2
    return
  fi
  local installed package missing=() as_root=()
  installed=$(installed_packages)
  for package in "$@"; do
    # Any flavour of libcurl serves, and they exclude one another.
    grep -qxF "${package/libcurl4-openssl-dev/libcurl-dev}" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing: ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get update && apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq || echo "Some package lists could not be updated; trying with the rest." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends --no-remove "${missing[@]}"
}
