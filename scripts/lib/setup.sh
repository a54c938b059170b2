# What the scripts need on a fresh Debian machine. Each step says what it will install first.
# Source this from the checkout's root.

cache="${XDG_CACHE_HOME:-$HOME/.cache}/reins"
target_dir="${CARGO_TARGET_DIR:-$PWD/target}"

say() { printf '\n== %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }
conda_tool() { command -v micromamba || command -v mamba || command -v conda; }
at_least() { printf '%s\n' "$1" "$2" | sort -C -V; }

apt_get() {
  has apt-get || {
    echo "This is not Debian. Install those yourself, then run this again." >&2
    exit 1
  }
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

apt_install() {
  say "Installing Debian packages: $*"
  apt_get update
  apt_get install -y --no-install-recommends "$@"
}

# Each argument is PROGRAM, or PROGRAM:PACKAGES if the names differ.
need() {
  local wanted packages missing=()
  for wanted; do
    IFS=, read -r -a packages <<<"${wanted#*:}"
    has "${wanted%%:*}" || missing+=("${packages[@]}")
  done
  [ ${#missing[@]} = 0 ] || apt_install "${missing[@]}"
}

need_chromium() {
  [ -n "${REINS_CHROME:-}" ] || need chromium:chromium,chromium-sandbox,fonts-liberation
}

need_rust() {
  local oldest
  oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  need cc:gcc,libc6-dev
  PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
  has cargo && at_least "$oldest" "$(cargo --version | cut -d' ' -f2)" && return
  # With conda and no rustup, scripts/cargo fetches a toolchain itself.
  ! has rustup && conda_tool >/dev/null && return
  if ! has rustup; then
    need curl:curl,ca-certificates
    say "Installing rustup into ${CARGO_HOME:-$HOME/.cargo}"
    curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y -q --no-modify-path --default-toolchain none
  fi
  say "Installing Rust $oldest with rustup"
  rustup toolchain install "$oldest" --no-self-update
  PATH="$(dirname "$(rustup which --toolchain "$oldest" cargo)"):$PATH"
  export RUSTUP_TOOLCHAIN=$oldest
}

need_node() {
  need node:nodejs npm
  at_least v20.13 "$(node --version)" && return
  local folder="$cache/node"
  if [ ! -x "$folder/bin/node" ]; then
    say "Installing Node.js 20 into $folder, as this machine's is older"
    if conda_tool >/dev/null; then
      "$(conda_tool)" create -y -q -p "$folder" -c conda-forge nodejs=20
    else
      npm install --global --prefix "$folder" node@20
    fi
  fi
  PATH="$folder/bin:$PATH"
}

need_npm_packages() {
  [ node_modules/.package-lock.json -nt package-lock.json ] && return
  say "Installing the npm packages of package.json"
  npm ci --no-audit --no-fund
}
