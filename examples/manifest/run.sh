#!/bin/sh
# Applies leat.toml, sends the same six messages to both streams, and checks where they end up.
set -eu
cd "$(dirname "$0")"

leat validate leat.toml
leat plan leat.toml
leat apply leat.toml

# The topics may hold the messages of an earlier run.
run=$(date +%s)-$$
for topic in events incidents; do
    for severity in critical fatal info odd warning; do
        leat pub "$topic" "{\"severity\":\"$severity\",\"label\":\"$run:$severity\"}"
    done
    leat pub "$topic" "not JSON at all, $run:text"
done

labels_in() {
    for partition in $(leat topic info "$1" | sed -n 's/.*"index": \([0-9]*\).*/\1/p'); do
        leat replay "$1" --partition "$partition" --raw 2>/dev/null
    done | sed -n "s/.*$run:\([a-z]*\).*/\1/p" | sort | xargs
}

expect() {
    tries=100
    while found=$(labels_in "$1") && [ "$found" != "$2" ]; do
        tries=$((tries - 1))
        if [ "$tries" = 0 ]; then
            echo "$1 holds '$found', and should hold '$2'" >&2
            exit 1
        fi
        sleep 0.1
    done
    echo "$1: $found"
}

expect archive "critical fatal info odd text warning"
expect alerts "critical"
expect pages "critical fatal"
expect tickets "info warning"
expect quarantine "odd text"

leat route info triage
for step in copy triage; do
    leat route info "$step" --json | grep -q '"unexplained": 0'
done
leat apply leat.toml | grep -x "no changes"
