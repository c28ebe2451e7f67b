#!/bin/sh
# Runs three nodes on 127.0.0.1 with security off, until Ctrl-C.
#   PORT         the first node's API port; the others' are 10 and 20 higher
#   DATA         the folder for their data and logs, which outlasts them
#   LEAT_BINARY  the program
set -eu

port=${PORT:-7942}
data=${DATA:-build/cluster}
leat=${LEAT_BINARY:-build/leat}
nodes='1 2 3'
ready_seconds_max=60
open='LEAT_SECURITY_ENABLED=false LEAT_SECURITY_ALLOW_INSECURE_CLUSTER=true'
running='' # Each is node:pid.

fail() {
    echo "cluster.sh: $1" >&2
    exit 1
}

api_of() { echo "127.0.0.1:$((port + 10 * ($1 - 1)))"; }
cluster_address_of() { echo "127.0.0.1:$((port + 10 * ($1 - 1) + 1))"; }

start() {
    # shellcheck disable=SC2086 # $open is two words.
    env $open LEAT_CLUSTER_PEERS="$peers" LEAT_CLUSTER_ADDR="$(cluster_address_of "$1")" \
        "$leat" serve --node-id "n$1" --addr "$(api_of "$1")" --data-dir "$data/n$1" \
        --log-format text >>"$data/n$1.log" 2>&1 &
    running="$running $1:$!"
}

# shellcheck disable=SC2317 # The trap calls it.
stop_all() {
    trap '' INT TERM HUP
    for entry in $running; do
        kill "${entry#*:}" 2>/dev/null || true
    done
    wait
}

fail_with_log() {
    tail -n 5 "$data/n$1.log" >&2
    fail "n$1 $2; its log is $data/n$1.log"
}

all_are_ready() {
    late=''
    for entry in $running; do
        node=${entry%:*}
        kill -0 "${entry#*:}" 2>/dev/null || fail_with_log "$node" "has stopped"
        curl --silent --fail --noproxy '*' --max-time 1 --output /dev/null \
            "http://$(api_of "$node")/readyz" || late=$node
    done
    [ -z "$late" ]
}

# A pid that has ended may be given to another process, which stop_all must not hit.
forget_stopped() {
    left=''
    for entry in $running; do
        if kill -0 "${entry#*:}" 2>/dev/null; then
            left="$left $entry"
        else
            printf '\nn%s has stopped. To bring it back:\n' "${entry%:*}"
            print_command "${entry%:*}" "LEAT_CLUSTER_PEERS=$peers"
        fi
    done
    running=$left
}

print_command() {
    echo "  $open $2 LEAT_CLUSTER_ADDR=$(cluster_address_of "$1") '$leat' serve --node-id n$1" \
        "--addr $(api_of "$1") --data-dir '$data/n$1' --log-format text"
}

print_welcome() {
    echo "Three nodes are ready, with security off. Ctrl-C stops them."
    for entry in $running; do
        node=${entry%:*}
        echo "  n$node  http://$(api_of "$node")  pid ${entry#*:}  log $data/n$node.log"
    done
    echo "Try, in another terminal:"
    echo "  '$leat' cluster members --server http://$(api_of 1)"
    echo "  curl http://$(api_of 2)/v1/topics"
    echo "  kill -9 ${running##*:}  # n3; the others go on"
    echo "To add a fourth node:"
    print_command 4 "LEAT_CLUSTER_JOIN=$(cluster_address_of 1)"
}

case $port in
0* | *[!0-9]* | ??????*) port=65535 ;;
esac
[ "$port" -le 65504 ] || fail "PORT must be a number from 1 to 65504"
command -v "$leat" >/dev/null || fail "there is no $leat; run make, or set LEAT_BINARY"
command -v curl >/dev/null || fail "curl is missing"
mkdir -p "$data"

peers=''
for node in $nodes; do
    peers="${peers:+$peers,}n$node@$(cluster_address_of "$node")"
done

trap stop_all EXIT
trap 'exit 0' INT TERM HUP
for node in $nodes; do
    start "$node"
done

# The pause comes first: a node whose port is taken must stop before that port's owner is asked.
deadline=$(($(date +%s) + ready_seconds_max))
until sleep 0.5 && all_are_ready; do
    [ "$(date +%s)" -lt "$deadline" ] ||
        fail_with_log "$late" "is not ready after $ready_seconds_max seconds"
done
print_welcome

while [ -n "$running" ]; do
    sleep 0.5
    forget_stopped
done
fail "every node has stopped"
