#!/bin/sh
# Usage: compile-kernels.sh FOLDER
# numba compiles a kernel when it is first called, so run the tasks once on the synthetic corpus.
set -eu

# shellcheck source=docker/processor.sh
. "$(dirname "$0")/processor.sh"
export NUMBA_CACHE_DIR="$1" FSR_CACHE="$PWD/cache"

fsr synthesize --quick --out corpus
fsr synthesize --quick --landmarks --out landmarks
word=corpus/test/I/PAN/0
printf 'PAN\nPO\n' > words.txt
printf '[improved]\nsteps = 10\n' > brief.toml
{
    fsr reproduce-table4 --corpus corpus
    fsr leave-one-out --corpus corpus
    fsr train --corpus corpus --settings brief.toml --out model.fsr
    fsr recognize "$word" --model model.fsr --ngram words.txt
    fsr recognize "$word" --model model.fsr --lexicon words.txt --continuous
    fsr align "$word" --model model.fsr --text PAN
    fsr train --corpus landmarks --settings brief.toml --out landmarks.fsr
} > /dev/null

# Tells this build's kernels from those that other builds left in a user's cache.
cat /proc/sys/kernel/random/uuid > "$1/build"
chmod -R a+rX "$1"
