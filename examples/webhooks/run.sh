#!/bin/sh
# Delivers six webhooks to each of 50 customers. README.md tells the story.
# Needs `leat`, curl and python3 on the PATH, and a server without these topics: at LEAT_ADDR, or
# the default address.
set -eu

here=$(dirname "$0")
scratch=$(mktemp -d)
log=${WEBHOOK_LOG:-$scratch/log}
started=
trap 'kill $started 2>/dev/null || true; rm -r "$scratch"' EXIT
trap 'exit 1' INT TERM

fail() {
    echo "$1" >&2
    exit 1
}

await() {
    tries=0
    until "$@"; do
        tries=$((tries + 1))
        [ $tries -lt 600 ] || fail "gave up waiting for: $*"
        sleep 0.1
    done
}

# A partition that is between two leaders makes the count partial.
has_unacked() {
    lag=$(leat lag "$1" --json 2>/dev/null) && ! echo "$lag" | grep -q '"partial": true' &&
        [ "$(echo "$lag" | grep -m 1 '"unacked"' | tr -dc 0-9)" = "$2" ]
}

leat topic add webhooks-dead --partitions 1 --replicas "${REPLICAS:-1}" >/dev/null
leat topic add webhooks --partitions 6 --replicas "${REPLICAS:-1}" --ordered --visibility 2s \
    --retry 100ms --dead-letter webhooks-dead --max-deliveries 5 --dedup-window 10m >/dev/null

: >"$log"
python3 "$here/receiver.py" "$log" >"$scratch/url" &
started=$!
await test -s "$scratch/url"
url=$(cat "$scratch/url")

leat work webhooks --concurrency 8 -- "$here/deliver.sh" "$url" &
started="$started $!"

for number in 1 2 3 4 5 6; do
    for customer in $(seq -f c%02g 50); do
        case $customer-$number in c07-3 | c32-3) type=refund ;; *) type=payment ;; esac
        printf '{"id":"%s-%s","customer":"%s","number":%s,"type":"%s"}\n' \
            "$customer" $number "$customer" $number $type
    done
done >"$scratch/events"

echo "the producer stops after 200 events, and then starts over"
head -n 200 "$scratch/events" |
    leat pub webhooks --lines --key-field customer --id-field id --rate 200
leat pub webhooks --lines "$scratch/events" --key-field customer --id-field id

await has_unacked webhooks 0
await has_unacked webhooks-dead 2
echo "two refunds failed five times:"
leat dead ls webhooks-dead

echo "the receiver learns about refunds"
curl --silent --show-error --fail --noproxy 127.0.0.1 --request POST "$url/fix"
leat dead redrive webhooks-dead
await has_unacked webhooks 0

for customer in $(seq -f c%02g 50); do
    case $customer in c07 | c32) wanted=124563 ;; *) wanted=123456 ;; esac
    got=$(awk -v who="$customer" '$2 == who && $5 == 204 { printf "%s", $3 }' "$log")
    [ "$got" = $wanted ] || fail "$customer got the events $got, and not $wanted"
done
echo "each customer got each event once and in order, but for the two refunds, which came last"
