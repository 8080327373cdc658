#!/usr/bin/env bash
# Runs a command beside a real one-node Slurm, in a network namespace that has only loopback.
# Needs root and Debian's slurm-wlm, munge and iproute2. It changes nothing in /etc.
set -euo pipefail

scratch=$(mktemp -d)
chmod 755 "$scratch"
space=facevoice-slurm-$$
host=$(hostname -s)
daemons=()

stop() {
  for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
    kill "${daemons[i]}" && wait "${daemons[i]}" || true
  done
  ip netns pids "$space" | xargs -r kill -9
  ip netns delete "$space"
  rm -r "$scratch"
}

ip netns add "$space"
trap stop EXIT
ip -n "$space" link set lo up
ip -n "$space" address add 127.0.0.2/8 dev lo # slurmctld can't resolve names with one address.

echo CgroupPlugin=cgroup/v1 >"$scratch/cgroup.conf"
cat >"$scratch/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$scratch/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
SlurmctldLogFile=$scratch/slurmctld.log
SlurmdLogFile=$scratch/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
AccountingStorageType=accounting_storage/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MinJobAge=3600
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=test Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF
mkdir "$scratch/state" "$scratch/spool"

# Snakemake drops SLURM_CONF inside jobs, so the config is mounted where only these can see it.
inside=(ip netns exec "$space" sh -c 'mount --bind "$0" /etc/slurm && exec "$@"' "$scratch")

start() {
  "${inside[@]}" "$@" >>"$scratch/daemons.log" 2>&1 &
  daemons+=($!)
}

mungekey --keyfile "$scratch/munge.key"
start munged --foreground --force --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
  --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed"
sleep 1
start slurmctld -D
start slurmd -D
for _ in {1..30}; do
  if "${inside[@]}" sinfo --noheader 2>/dev/null | grep -q idle; then
    "${inside[@]}" "$@"
    exit
  fi
  sleep 1
done
cat "$scratch/daemons.log" >&2
exit 1
