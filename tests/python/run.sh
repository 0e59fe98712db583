#!/usr/bin/env bash
# run.sh PYTHON installs the package with pip from a git URL, as a user would, and tests it with that Python.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT
# A repository of its own, so that changes which are not committed yet are tested too.
git init --quiet "$scratch/repository"
cp -r python "$scratch/repository"
git -C "$scratch/repository" add python
git -C "$scratch/repository" -c user.name=test -c user.email=test commit --quiet --message package
"$1" -m pip install --quiet --no-index --no-deps --no-build-isolation --root-user-action=ignore --target "$scratch/site" \
  "git+file://$scratch/repository#subdirectory=python"
test -f "$scratch/site/fedsched/py.typed"
PYTHONPATH=$scratch/site "$1" -B -W error -m unittest discover --start-directory tests/python --verbose
