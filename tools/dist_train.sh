#!/usr/bin/env bash
# Train in several processes: one a GPU, or on CPUs where there is none.
# For several nodes, run it on each with NNODES, NODE_RANK and MASTER_ADDR set.
set -euo pipefail
usage="usage: $0 CONFIG PROCESSES [options of mmvcod train]"

exec "$(dirname "$0")/torchrun.sh" "${2:?$usage}" train "$1" "${@:3}"
