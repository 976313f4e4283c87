#!/bin/sh
# Choose the engine, put the compiled kernels where numba accepts them, and run the command.
set -eu

here=$(dirname "$0")

if [ -z "${FSR_ENGINE:-}" ]; then
    if PATH=${FSR_HTK_BIN:-$PATH} command -v HVite > /dev/null; then
        export FSR_ENGINE=htk
    else
        echo "This image holds no HTK, so fsr uses its built-in engine." >&2
    fi
fi

if ! mkdir -p "$FSR_CACHE" 2> /dev/null || [ ! -w "$FSR_CACHE" ]; then
    echo "warning: user $(id -u) cannot write to $FSR_CACHE, so nothing is cached for later." >&2
    FSR_CACHE=$(mktemp -d)
fi
# Each user has a folder of their own, since one volume may serve several.
FSR_CACHE="$FSR_CACHE/user-$(id -u)"
mkdir -p "$FSR_CACHE"

# shellcheck source=docker/processor.sh
. "$here/processor.sh"
# numba reads kernels only from a folder that it can write to.
NUMBA_CACHE_DIR="$FSR_CACHE/kernels-$(cat "$here/kernels/build")"
if [ ! -d "$NUMBA_CACHE_DIR" ]; then
    draft=$(mktemp -d "$NUMBA_CACHE_DIR.XXXXXX")
    cp -R "$here/kernels/." "$draft"
    # It fails if a run beside this one got there first.
    mv -T "$draft" "$NUMBA_CACHE_DIR" 2> /dev/null || rm -r "$draft"
fi
export FSR_CACHE NUMBA_CACHE_DIR MPLCONFIGDIR="$FSR_CACHE/matplotlib"

exec "$@"
