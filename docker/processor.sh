# shellcheck shell=sh
# numba reuses a kernel only on the very processor that it was compiled for. So wherever the
# processor allows it, name the level that x86 machines have shared since about 2015.

has_x86_64_v3() {
    for flag in abm avx2 bmi1 bmi2 f16c fma movbe; do
        grep -qsw "$flag" /proc/cpuinfo || return 1
    done
}

if [ -z "${NUMBA_CPU_NAME:-}" ] && [ "$(uname -m)" = x86_64 ] && has_x86_64_v3; then
    export NUMBA_CPU_NAME=x86-64-v3 NUMBA_CPU_FEATURES=""
fi
