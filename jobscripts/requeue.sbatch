#!/usr/bin/env bash
# A job that outlasts its time limit: sbatch jobscripts/requeue.sbatch INPUT [options]
# Two minutes before the limit it stops with a checkpoint, and goes back into the queue. The checkpoint and the result
# are $HAYATE_NAME.h5 and $HAYATE_NAME.json.
#SBATCH --job-name=hayate
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

name=${HAYATE_NAME:-hayate-$SLURM_JOB_ID}
most_restarts=${HAYATE_RESTARTS:-20}
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix} # 'srun --mpi=list' shows what this cluster has

rm -f "$name.json" # the last run's reason must not be taken for this one's
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit --gpu-bind=none \
    "${HAYATE:-build/hayate}" --device "${HAYATE_DEVICE:-gpu}" \
    --checkpoint "$name.h5" --restart "$name.h5" --json "$name.json" "$@" &
step=$!

# SIGTERM comes from scancel, or from a pre-emption, after which SLURM decides. It reaches the ranks by itself.
cancelled=false
trap 'kill -USR1 "$step" 2>/dev/null || true' USR1
trap 'cancelled=true' TERM

# A trapped signal ends a wait, but not the step.
while kill -0 "$step" 2>/dev/null; do wait "$step" || true; done
status=0
wait "$step" || status=$?

# srun may report over 128 in place of 3, for ranks that it has killed once rank 0 was done.
if ((status >= 3)) && ! $cancelled && grep -Eqs '^ *"stop_reason": "(signal|time_limit)"' "$name.json"; then
    if ((${SLURM_RESTART_COUNT:-0} < most_restarts)); then
        scontrol requeue "$SLURM_JOB_ID"
    else
        echo "The job has been restarted $most_restarts times, and is not requeued again." >&2
    fi
fi
exit "$status"
