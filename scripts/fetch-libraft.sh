#!/bin/sh
# Unpacks libraft 0.22 from bookworm-backports into DIR, without touching the
# machine's apt sources. Debian 12's own 0.15 can lose committed entries.
set -eu

dest=${1:?usage: fetch-libraft.sh DIR}
mkdir -p "$dest"
dest=$(cd "$dest" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

# Ask the mirror that this machine already trusts for bookworm.
# shellcheck disable=SC2016 # The $(...) words are apt's, not the shell's.
mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
    awk '$1 == "bookworm" || $1 == "stable" || $1 == "oldstable" { print $2; exit }')
if [ -z "$mirror" ]; then
    echo "fetch-libraft: no Debian 12 apt source found; install libraft 0.22 yourself" >&2
    exit 1
fi

echo "Fetching libraft 0.22 from bookworm-backports into $dest"
mkdir -p "$work/lists/partial" "$work/cache/archives/partial"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bookworm-backports main" \
    >"$work/sources.list"

private_apt() {
    apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- \
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" \
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none "$@"
}

private_apt update
(cd "$work" && private_apt download libraft-dev/bookworm-backports)
dpkg-deb --extract "$work"/libraft-dev_*.deb "$dest"
