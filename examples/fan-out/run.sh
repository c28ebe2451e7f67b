#!/bin/sh
# `orders` feeds analytics and billing at once, and reminders an hour later.
# Needs `leat` on the PATH, and a server without these topics: at LEAT_ADDR, or the default address.
set -eu

fail() {
    echo "$1" >&2
    exit 1
}

stored() {
    leat replay "$1" --partition 0 --raw 2>/dev/null
}

leat topic add orders --partitions 1 >/dev/null
leat topic add analytics --parent orders >/dev/null
leat topic add billing --parent orders >/dev/null
leat topic add reminders --parent orders --delay 1h >/dev/null
leat topic ls

for order in 1 2 3; do
    leat pub orders "{\"order\":$order}" --key "customer-$order"
done

for child in analytics billing; do
    tries=0
    until [ "$(stored $child)" = "$(printf '{"order":%s}\n' 1 2 3)" ]; do
        tries=$((tries + 1))
        [ $tries -lt 300 ] || fail "$child did not get the three orders"
        sleep 0.1
    done
    echo "$child has all three orders"
done

[ -z "$(stored reminders)" ] || fail "reminders got an order early"
leat topic children orders | grep -q '"lag_messages": 3,' || fail "no orders wait for reminders"
echo "reminders gets them in an hour: watch with \`leat sub reminders\`"
