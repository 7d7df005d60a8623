#!/usr/bin/env bash
# Train on a Slurm cluster, with one torchrun a node.
# GPUS, GPUS_PER_NODE, CPUS_PER_TASK (for each GPU) and SRUN_ARGS are as in mmseg's
# script. GRES=none asks for no GPUs, and runs that many processes on CPUs.
set -euo pipefail
: "${3:?usage: $0 PARTITION JOB_NAME CONFIG [options of mmvcod train]}"
gpus=${GPUS:-4}
per_node=${GPUS_PER_NODE:-$((gpus < 4 ? gpus : 4))}
if ((gpus % per_node)); then
    echo "GPUS=$gpus is not a multiple of GPUS_PER_NODE=$per_node" >&2
    exit 2
fi
export NNODES=$((gpus / per_node))

# Runs on each node. The job's number picks the port, since jobs may share a node.
on_node='
hosts=($(scontrol show hostnames "$SLURM_STEP_NODELIST"))
export MASTER_ADDR=${MASTER_ADDR:-${hosts[0]}} NODE_RANK=$SLURM_PROCID
export PORT=${PORT:-$((20000 + SLURM_JOB_ID % 10000))}
exec "$@"'

read -ra srun_args <<<"${SRUN_ARGS:-}"
exec srun --partition="$1" --job-name="$2" \
    --nodes="$NNODES" --ntasks-per-node=1 \
    --gres="${GRES:-gpu:$per_node}" \
    --cpus-per-task=$((${CPUS_PER_TASK:-5} * per_node)) \
    --kill-on-bad-exit=1 ${srun_args[@]+"${srun_args[@]}"} \
    bash -c "$on_node" - "$(cd "$(dirname "$0")" && pwd)/dist_train.sh" \
    "$3" "$per_node" "${@:4}"
