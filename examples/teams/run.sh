#!/bin/sh
# Two teams share one broker: shop takes orders, and data may read them but not its refunds.
# Needs `leat` on the PATH. It starts a secured server of its own, and keeps its own contexts.
set -eu

fail() {
    echo "$1" >&2
    exit 1
}

# refused STATUS COMMAND...: runs a command that the server must answer with that status.
refused() {
    status=$1
    shift
    if said=$("$@" 2>&1); then fail "this went through: $*"; fi
    printf '%s\n' "$said" | grep "http $status:" || fail "$said"
}

unset LEAT_ADDR LEAT_USER LEAT_PASS LEAT_TOKEN
home=$(mktemp -d)
export LEAT_CONFIG_DIR="$home"
leat serve --addr 127.0.0.1:0 --data-dir "$home/data" 2>"$home/log" &
server=$!
trap 'kill $server; wait $server || fail "$(cat "$home/log")"; rm -r "$home"' EXIT

echo "== The first start makes the user admin, and writes its password to a file"
tries=0
until grep -qs 'seeded root admin' "$home/log"; do
    tries=$((tries + 1))
    [ $tries -lt 600 ] || fail "the server did not start"
    sleep 0.1
done
url=$(sed -n 's/.*"http listening".*"addr":"\([^"]*\)".*/\1/p' "$home/log")
refused 401 leat --server "$url" topic ls
leat ctx add admin --server "$url" --user admin --password-stdin <"$home/data/admin-password"

echo "== Each team gets a namespace, and a user who may work in it"
for team in shop data; do
    leat namespace set $team --team $team --max-topics 2 --partitions 1 --retention 3d >/dev/null
    password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
    echo "$password" | leat user add $team --user-password-stdin \
        --grant "create:$team.*" --grant "produce:$team.*" --grant "consume:$team.*" >/dev/null
    echo "$password" | leat ctx add $team --server "$url" --user $team --password-stdin
done

echo "== shop makes its topics. A schema keeps bad orders out, and a third topic is too many"
leat ctx select shop
leat topic add shop.orders --schema '{"type": "object", "required": ["id"]}' >/dev/null
leat topic add shop.refunds >/dev/null
refused 409 leat topic add shop.carts
refused 400 leat pub shop.orders '{"item": "tea"}'

echo "== Its checkout service gets a token that can only produce orders"
token=$(leat token add checkout --ttl 30d --grant produce:shop.orders)
checkout() { LEAT_TOKEN=$token leat "$@"; }
checkout pub shop.orders '{"id":1}'
refused 403 checkout pub shop.refunds '{"id":1}'

echo "== data sees nothing of shop's, until the admin lets it read all but the refunds"
refused 403 leat --ctx data replay shop.orders --partition 0
leat --ctx admin user grant data --add --grant 'consume:shop.*' --deny consume:shop.refunds >/dev/null
[ "$(leat --ctx data replay shop.orders --partition 0 --raw)" = '{"id":1}' ] ||
    fail "data did not get the order"
refused 403 leat --ctx data sub shop.refunds

echo "== A quota stops data's flood, and shop goes on"
leat --ctx admin user quota data --produce-rate 100
leat --ctx data topic add data.clicks >/dev/null
refused 429 leat --ctx data pub data.clicks "$(printf '%01000d' 0)" --count 1000
checkout pub shop.orders '{"id":2}'

echo "== A revoked token stops working at once"
leat token rm "$(leat token ls | awk '$2 == "checkout" { print $1 }')"
refused 401 checkout pub shop.orders '{"id":3}'
leat --ctx admin namespace ls
