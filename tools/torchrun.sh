#!/usr/bin/env bash
# Run an mmvcod command under torchrun: torchrun.sh PROCESSES COMMAND [options]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

# The active environment's Python if it has mmvcod, or else the one that make set up.
python=python3
if ! command -v mmvcod >/dev/null && [[ -x $root/.venv/bin/python ]]; then
    python=$root/.venv/bin/python
fi

export PYTHONPATH=$root${PYTHONPATH:+:$PYTHONPATH}
exec "${PYTHON:-$python}" -m torch.distributed.run \
    --nnodes="${NNODES:-1}" \
    --node_rank="${NODE_RANK:-0}" \
    --master_addr="${MASTER_ADDR:-127.0.0.1}" \
    --master_port="${PORT:-29500}" \
    --nproc_per_node="$1" \
    -m mmvcod "${@:2}"
