#!/bin/sh
# Usage: compile-kernels.sh FOLDER
# numba compiles a kernel when it is first called, so rehearse the tasks on the synthetic corpus.
set -eu

# shellcheck source=docker/processor.sh
. "$(dirname "$0")/processor.sh"
export NUMBA_CACHE_DIR="$1" FSR_CACHE="$PWD/cache"

fsr reproduce-table4 --quick
fsr leave-one-out --quick

# Tells this build's kernels from those that other builds left in a user's cache.
cat /proc/sys/kernel/random/uuid > "$1/build"
chmod -R a+rX "$1"
