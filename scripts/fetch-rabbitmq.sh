#!/bin/sh
# Unpacks Debian's rabbitmq-server and its Erlang as DIR/rabbitmq and DIR/erlang, without root.
# Installing either would start a system service.
set -eu

dest=${1:?usage: fetch-rabbitmq.sh DIR}
[ ! -d "$dest/rabbitmq" ] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

set -- rabbitmq-server
for part in asn1 base crypto eldap inets mnesia os-mon parsetools public-key runtime-tools ssl \
    syntax-tools tools xmerl; do
    set -- "$@" "erlang-$part"
done

echo "Fetching RabbitMQ into $dest"
if ! (cd "$work" && apt-get -qq -o APT::Sandbox::User=root download "$@"); then
    echo "fetch-rabbitmq: run apt-get update, and try again" >&2
    exit 1
fi
for package in "$work"/*.deb; do
    dpkg-deb --extract "$package" "$work/files"
done
# Debian's erl knows only the place where it would be installed.
# shellcheck disable=SC2016 # For erl to expand.
sed -i 's|ROOTDIR=/usr/lib/erlang|ROOTDIR=$(cd "$progdir/.." \&\& pwd)|' \
    "$work/files/usr/lib/erlang/bin/erl"
mkdir -p "$dest"
rm -rf "$dest/erlang"
mv "$work/files/usr/lib/erlang" "$work/files/usr/lib/rabbitmq" "$dest/"
