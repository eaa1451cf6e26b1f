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

# Installs packages from conda-forge into the folder that is the first argument.
conda_forge() {
    prefix=$1
    shift
    has micromamba && micromamba create -q -y -p "$prefix" -c conda-forge "$@" </dev/null >&2
}

# Prints the path of the program $1 from PyPI, in version $2. It is installed into a folder of its own if need be,
# with the package $3 if that is given.
python_tool() {
    prefix="${XDG_CACHE_HOME:-$HOME/.cache}/godmom/$1-$2${3:+-$3}"
    if [ ! -x "$prefix/bin/$1" ]; then
        python3 -m venv "$prefix" >&2 || { install_packages python3-venv && python3 -m venv "$prefix" >&2; } || return 1
        "$prefix/bin/pip" install --quiet --disable-pip-version-check "$1==$2" ${3:+"$3"} >&2 || return 1
    fi
    echo "$prefix/bin/$1"
}

has_std() {
    ls "$("$1" --print target-libdir --target "$2")"/libstd-*.rlib >/dev/null 2>&1
}

# Prints the folder of a cargo and rustc that have a target: the usual ones, or else conda-forge's.
toolchain_for() {
    if has_std rustc "$1" || { has rustup && rustup target add "$1" >&2 && has_std rustc "$1"; }; then
        dirname "$(command -v cargo)"
        return
    fi
    prefix="${XDG_CACHE_HOME:-$HOME/.cache}/godmom/rust-$1"
    has_std "$prefix/bin/rustc" "$1" 2>/dev/null || conda_forge "$prefix" rust "rust-std-$1" || return 1
    echo "$prefix/bin"
}

# Whether the library $1 can be built against, once the Debian package $2 has been installed if need be.
can_build_with() {
    [ "$(uname -s)" != Linux ] && return
    has pkg-config && pkg-config --exists "$1" && return
    install_packages "$2" pkg-config && pkg-config --exists "$1"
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

# The window loads these when it opens. Wayland needs no more than any compositor has installed.
lacks_x11_library() {
    libraries=$(PATH="$PATH:/sbin:/usr/sbin" ldconfig -p 2>/dev/null) || return 1
    for library in libX11-xcb.so.1 libXcursor.so.1 libXi.so.6 libxkbcommon-x11.so.0; do
        case $libraries in *"$library"*) ;; *) return 0 ;; esac
    done
    return 1
}

if [ "$(uname -s)" = Linux ] && lacks_x11_library; then
    packages="libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0"
    # shellcheck disable=SC2086
    install_packages $packages || say "a window under X11 needs libraries that are missing (on Debian: $packages)"
fi

kept=
features=
keep_feature() {
    if can_build_with "$2" "$3"; then
        kept="${kept:+$kept,}godmom/$1"
    else
        say "building without $1: cannot install the headers of $2 (on Debian: $3 and pkg-config)"
        features=--no-default-features
    fi
}
keep_feature sound alsa libasound2-dev
keep_feature gamepad libudev libudev-dev
if [ -n "$features" ] && [ -n "$kept" ]; then
    features="$features --features $kept"
fi
