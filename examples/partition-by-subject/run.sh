#!/bin/sh
# Spreads orders.* over three topics, then over five while a publisher runs, and checks that every
# order is stored once. It needs `leat` in PATH, and a fresh server at LEAT_ADDR.
set -eu

work=$(mktemp -d)
publisher=
trap '[ -z "$publisher" ] || kill "$publisher" 2>/dev/null; rm -rf "$work"' EXIT

fail() {
    echo "partition-by-subject: $1" >&2
    exit 1
}

add_topics() {
    for number in "$@"; do
        leat topic add "orders-$number" --partitions 1 --subjects "orders.*.$number" >/dev/null
    done
}

spread_over() {
    count=$1
    shift
    echo "{\"orders.*\": \"orders.\$1.{{partition($count,1)}}\"}" | leat mapping set "$@"
}

# Publishes the orders 1, 2, 3... of twenty customers, and writes down each that is accepted.
publish_until_stopped() {
    order=1
    until [ -e "$work/stop" ]; do
        leat publish "orders.$((order % 20))" "$order" 2>"$work/answer" || {
            cat "$work/answer" >&2
            exit 1
        }
        echo "$order" >>"$work/accepted"
        order=$((order + 1))
    done
}

await_an_order_of_each_customer() {
    wanted=$(($(wc -l <"$work/accepted") + 21))
    while [ "$(wc -l <"$work/accepted")" -lt "$wanted" ]; do
        kill -0 "$publisher" 2>/dev/null || fail "an order was refused"
        sleep 0.05
    done
}

echo "== Three topics"
add_topics 0 1 2
spread_over 3
: >"$work/accepted"
publish_until_stopped &
publisher=$!
await_an_order_of_each_customer

echo "== Five partitions are refused while two have no topic"
if spread_over 5; then
    fail "a mapping that would lose orders was accepted"
fi

echo "== Five topics"
add_topics 3 4
spread_over 5 --dry-run
spread_over 5
await_an_order_of_each_customer
: >"$work/stop"
wait "$publisher" || fail "an order was refused"
publisher=

for number in 0 1 2 3 4; do
    leat replay "orders-$number" --partition 0 --raw >"$work/stored-$number" 2>/dev/null
    [ -s "$work/stored-$number" ] || fail "orders-$number got nothing"
    echo "orders-$number holds $(wc -l <"$work/stored-$number") orders"
done
sort -n "$work"/stored-* | cmp -s - "$work/accepted" || fail "an order is lost, or stored twice"
echo "All $(wc -l <"$work/accepted") orders are stored, each once."
