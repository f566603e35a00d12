#!/usr/bin/env bash
# usage: with-slurm.sh COMMAND...
# Runs COMMAND beside a Slurm of one node that exists only for it. All of it lives in new namespaces, so the
# daemons see no network but their own loopback, and end with the command.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
  as_root=()
  ((EUID == 0)) || as_root=(--map-root-user)
  exec unshare "${as_root[@]}" --net --uts --pid --mount-proc --fork --kill-child "$0" --inside "$@"
fi
shift
export PATH=$PATH:/usr/sbin:/sbin
ip link set lo up
# With no other address, getaddrinfo's AI_ADDRCONFIG would find no IPv4 host at all.
ip address add 127.0.0.2/8 dev lo
hostname localhost

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir "$state/controller" "$state/node"
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=sanrun
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
EOF

mungekey --create --keyfile="$state/munge.key"
munged --force --key-file="$state/munge.key" --socket="$state/munge.socket" --pid-file="$state/munge.pid" \
  --log-file="$state/munge.log" --seed-file="$state/munge.seed"
slurmctld
slurmd -N localhost
for _ in $(seq 100); do
  if [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; then
    "$@"
    exit
  fi
  sleep 0.2
done
echo "Slurm did not start:" >&2
tail "$state"/*.log >&2
exit 1
