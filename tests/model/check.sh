#!/bin/sh
# Checks replication.pml with spin, in the folder given: the protocol must hold in every state, and
# each planted fault must break it. With flags after the folder, it runs that one search instead.
set -eu

model=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: check.sh FOLDER [-DFLAG...]}"
cd "$1"
shift
cp "$model"/*.pml .

search() {
    compiler_flags=$1
    shift
    rm -f replication.pml.trail
    spin "$@" -a replication.pml
    # shellcheck disable=SC2086 # It is a list.
    gcc $compiler_flags -w -DSAFETY -DNOREDUCE -DMEMLIM="${MODEL_MEGABYTES:-1900}" -o pan pan.c
    ./pan -n -w24 -m100000 >pan.log || true # Only its report says how far it came.
}

fail() {
    cat pan.log
    echo "model: $1" >&2
    exit 1
}

holds() {
    search "-O2 -DNOCOMP" "$@"
    if [ -f replication.pml.trail ]; then
        search "-O2 -DBFS" "$@" # Slower, but its counterexample is a shortest one.
        spin "$@" -t -T replication.pml | grep '^node '
        fail "the steps above break the protocol with $*"
    fi
    if ! grep -q 'errors: 0$' pan.log || grep -qE 'not completed|too small|MEMLIM' pan.log; then
        fail "the search with $* was cut short"
    fi
    echo "$*: holds in all $(awk '/states, stored/ { print $1 }' pan.log) states"
}

finds() {
    property=$1
    shift
    search "-O0 -DNOCOMP" "$@"
    grep -q "assertion violated.*$property" pan.log || fail "the search with $* missed $property"
    echo "$*: finds $property"
}

if [ $# -gt 0 ]; then
    holds "$@"
    exit
fi

holds -DFLOOR=2
holds -DFLOOR=1
finds commits_after_failover -DREACH_COMMIT_AFTER_FAILOVER
finds leader_lacks_committed -DBUG_ACK_BEFORE_SYNC
finds truncates_committed -DBUG_TRUNCATE_TO_WATERMARK
finds leader_lacks_committed -DBUG_PROMOTE_BEHIND
finds leader_lacks_committed -DBUG_TRUST_RESTARTED
finds leader_lacks_committed -DBUG_COMMIT_BELOW_FLOOR
finds leader_lacks_committed -DBUG_REPORT_UNSYNCED_TIP -DWRITES=1 # Far down in the whole model.
finds leader_lacks_committed -DBUG_CLEAR_ON_OLD_ANSWER
finds leader_lacks_committed -DBUG_YIELD_TO_SUSPECT
