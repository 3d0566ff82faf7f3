#!/usr/bin/env bash
#SBATCH --job-name=tourney
#SBATCH --requeue
#SBATCH --open-mode=append
#
# Runs one shard of a campaign in each task of a job array. A requeued task resumes.
#
#   sbatch --array=0-7 --gpus=1 shard.sbatch FOLDER STUDY run [flags]
#   tourney merge FOLDER/shard-* --out FOLDER/all
#
# To submit only some tasks again, say how many there are in all: SHARDS=8 sbatch --array=3,5 …
set -euo pipefail

folder=${1:?usage: sbatch --array=0-N shard.sbatch FOLDER STUDY run [flags]}
task=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=0-N}
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}
if [[ -z ${SHARDS:-} ]] && ((SLURM_ARRAY_TASK_MIN > 1 ||
  SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 != shards)); then
  echo "error: this array is only part of a campaign; set SHARDS to its number of shards" >&2
  exit 2
fi
exec "${@:2}" --shard "$task/$shards" --out "$folder/shard-$task"
