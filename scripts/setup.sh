# shellcheck shell=sh
# Sourced by the other scripts. Installs what the build needs, and sets $features to the cargo flags
# that suit this machine.

say() {
    echo "godmom: $*" >&2
}

has() {
    command -v "$1" >/dev/null 2>&1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif [ -t 0 ]; then
        has sudo && sudo "$@"
    else
        has sudo && sudo --non-interactive "$@"
    fi
}

# Standard input and output are left to the program that runs afterwards.
install_packages() {
    has apt-get || return 1
    say "installing $*"
    as_root sh -c 'export DEBIAN_FRONTEND=noninteractive; exec </dev/null >&2
        apt-get update -qq; apt-get install -qq --no-install-recommends "$@"' sh "$@"
}

has_alsa() {
    has pkg-config && pkg-config --exists alsa
}

require_rust() {
    has cargo || PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
    needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$1")
    found=$(cargo --version 2>/dev/null | cut -d ' ' -f 2)
    if [ -z "$found" ]; then
        say "cargo was not found. Install Rust $needed or later from https://rustup.rs and run this again."
        exit 2
    fi
    if [ "$(printf '%s\n' "$needed" "$found" | sort -V | head -n 1)" != "$needed" ]; then
        say "cargo $found is too old. Install Rust $needed or later from https://rustup.rs and run this again."
        exit 2
    fi
}

manifest="$(cd "$(dirname "$0")/.." && pwd)/Cargo.toml"
require_rust "$manifest"

if ! has cc && ! install_packages gcc libc6-dev; then
    say "a C compiler is needed to link. Install one (on Debian: gcc and libc6-dev) and run this again."
    exit 2
fi

features=
if [ "$(uname -s)" = Linux ] && ! has_alsa; then
    # The window loads libXcursor when it opens, and a machine without a desktop lacks that too.
    if ! { install_packages libasound2-dev pkg-config libxcursor1 && has_alsa; }; then
        say "building without sound: cannot install the ALSA headers (on Debian: libasound2-dev and pkg-config)"
        features=--no-default-features
    fi
fi
