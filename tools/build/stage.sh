#!/bin/sh
# Builds one service into a folder, with only the packages that it imports, at the versions of the lockfile.
set -eu
app=$1 target=$2

node --import tsx tools/build/src/main.ts "apps/$app"
cp -R "dist/apps/$app" "$target"
node --import tsx tools/build/src/copy-packages.ts "$target"
