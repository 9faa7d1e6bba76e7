#!/usr/bin/env bash
# Installs requirements.txt into an environment of its own, unless that is done, and prints the folder of its programs.
set -euo pipefail
cd "$(dirname "$0")/../../.."

requirements=libs/testing/python/requirements.txt
environment=$PWD/node_modules/.cache/python
if ! cmp -s "$requirements" "$environment/requirements.txt"; then
  python3 -m venv --clear "$environment"
  "$environment/bin/pip" install --quiet -r "$requirements" >&2
  cp "$requirements" "$environment/"
fi
echo "$environment/bin"
