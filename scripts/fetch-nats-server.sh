#!/bin/sh
# Unpacks Debian's nats-server into DIR, without root. Installing it would start a system service.
set -eu

dest=${1:?usage: fetch-nats-server.sh DIR}
[ ! -x "$dest/nats-server" ] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "Fetching nats-server into $dest"
if ! (cd "$work" && apt-get -qq -o APT::Sandbox::User=root download nats-server); then
    echo "fetch-nats-server: run apt-get update, or put a nats-server into $dest" >&2
    exit 1
fi
dpkg-deb --extract "$work"/nats-server_*.deb "$work/files"
mkdir -p "$dest"
mv "$work/files/usr/sbin/nats-server" "$dest/"
