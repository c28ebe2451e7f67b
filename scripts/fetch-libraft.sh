#!/bin/sh
# Unpacks libraft 0.22 into DIR, without root and without touching the machine's apt sources.
# Debian 12's own 0.15 can lose committed entries, so there it comes from bookworm-backports.
set -eu

dest=${1:?usage: fetch-libraft.sh DIR}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache/archives/partial"

give_up() {
    echo "fetch-libraft: $1; install libraft 0.22 or later where pkg-config finds it" >&2
    exit 1
}

# The machine's own settings, its proxy among them, still apply. Its hooks do not: they need
# root, and are about the system's lists.
cat >"$work/apt.conf" <<EOF
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Default-Release;
Dir::Etc::SourceList "$work/sources.list";
Dir::Etc::SourceParts "-";
Dir::State::Lists "$work/lists";
Dir::Cache "$work/cache";
APT::Sandbox::User "root";
Acquire::Languages "none";
EOF

download_from() {
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $1 $suite main" \
        >"$work/sources.list"
    apt-get -qq -c "$work/apt.conf" --error-on=any update &&
        (cd "$work" && apt-get -qq -c "$work/apt.conf" download "libraft-dev/$suite")
}

# The machine's sources that may be Debian's archive. Other vendors use these names too, so the
# likeliest come first, and only Debian's key is trusted.
mirrors() {
    # shellcheck disable=SC2016 # The $(...) words are apt's, not the shell's.
    apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' 'Component: main' |
        awk -v codename="$codename" '($1 == codename || $1 ~ /^(old)*stable$/) && !seen[$2]++ {
            if ($2 ~ /debian/) print $2; else others = others $2 "\n"
        } END { printf "%s", others }'
}

command -v apt-get >/dev/null || give_up "this system has no apt"
codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
suite=$codename
[ "$codename" != bookworm ] || suite=bookworm-backports

echo "Fetching libraft from $suite into $dest"
mirrors >"$work/mirrors"
while read -r mirror; do
    if download_from "$mirror" </dev/null; then
        mkdir -p "$dest"
        dpkg-deb --extract "$work"/libraft-dev_*.deb "$dest"
        exit 0
    fi
done <"$work/mirrors"
give_up "none of this machine's apt sources has Debian's $suite"
