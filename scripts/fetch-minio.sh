#!/bin/sh
# Installs conda-forge's MinIO as DIR/minio, for the tests of offloading. Debian has no S3 server.
set -eu

dest=${1:?usage: fetch-minio.sh DIR}
[ ! -x "$dest/minio/bin/minio" ] || exit 0

if ! command -v micromamba >/dev/null; then
    echo "There is no micromamba to install MinIO with, so the tests that need it are skipped."
    exit 0
fi
echo "Fetching MinIO into $dest"
mkdir -p "$dest"
micromamba create --quiet --yes --prefix "$(cd "$dest" && pwd)/minio" --channel conda-forge \
    minio-server
