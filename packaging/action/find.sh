#!/usr/bin/env bash
# The action's first step: unpacks, finds or builds sanrun, and puts it on the PATH of later steps.
set -euo pipefail

if [[ -n $INPUT_TARBALL ]]; then
  folder=$(mktemp -d "$RUNNER_TEMP/sanrun.XXXXXX")
  tar --force-local -xf "$INPUT_TARBALL" -C "$folder" --strip-components=1
  program=$folder/bin/sanrun
elif ! program=$(command -v sanrun); then
  "$GITHUB_ACTION_PATH/dev" build
  program=$GITHUB_ACTION_PATH/build/bin/sanrun
fi

"$program" --version
echo "program=$program" >>"$GITHUB_OUTPUT"
[[ $program == "$(command -v sanrun)" ]] || dirname "$program" >>"$GITHUB_PATH"
