#!/usr/bin/env bash
# Builds the agents' container image from their Debian package, and tries it. Run it as `./dev image`.
# Usage: image.sh PACKAGE ARCHIVE
set -euo pipefail
package=$(realpath "$1")
archive=$2
version=$(dpkg-deb --field "$package" Version)
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT

# The base is this machine's own release of Debian, for which the package was built.
suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
chmod 755 "$scratch"
install --mode=644 "$package" "$scratch/fedsched.deb"
mmdebstrap --quiet --variant=apt --include="ca-certificates,$scratch/fedsched.deb" \
  --hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount \
  --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' "$suite" "$scratch/base.tar"

# With these settings, buildah needs neither a daemon nor overlay mounts, and leaves nothing behind.
builder() { buildah --root "$scratch/images" --runroot "$scratch/run" --storage-driver vfs "$@"; }
container=$(builder from scratch)
builder add --quiet "$container" "$scratch/base.tar" /
builder config --user 10000:10000 --entrypoint '["fedsched"]' --cmd '' --workingdir /tmp \
  --env PATH=/usr/sbin:/usr/bin --label org.opencontainers.image.version="$version" "$container"
builder commit --quiet --rm "$container" "oci-archive:$archive:fedsched:$version" >/dev/null

container=$(builder from --quiet "oci-archive:$archive")
# shellcheck disable=SC2016  # the image's own shell expands these
builder run --isolation chroot "$container" -- sh -ec '
  fedsched --version
  fedsched up --state state >/dev/null &
  until [ -e state/ready ]; do kill -0 $!; sleep 0.1; done
  fedsched wait --state state "$(fedsched submit --state state -- true)"
  kill $! && wait'
echo "$archive"
