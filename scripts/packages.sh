# shellcheck shell=bash
# Sourced by the other scripts.

# Installs those of the named Debian packages that are missing, through sudo if not root.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so install the equivalents of these yourself: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "error: there is no sudo; as root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  # Scripts that run side by side take turns, where apt would fail.
  flock --close /var/lib/dpkg "${as_root[@]}" apt-get update -qq >&2
  # A minimal Debian has no apt-utils, of which debconf would warn, though nothing here needs it.
  flock --close /var/lib/dpkg "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive DEBCONF_NOWARNINGS=yes \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}
