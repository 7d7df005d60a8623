#!/usr/bin/env bash
# Test in several processes: one a GPU, or on CPUs where there is none.
# For several nodes, run it on each with NNODES, NODE_RANK and MASTER_ADDR set.
set -euo pipefail
usage="usage: $0 CONFIG CHECKPOINT PROCESSES [options of mmvcod test]"

exec "$(dirname "$0")/torchrun.sh" "${3:?$usage}" test "$1" "$2" "${@:4}"
