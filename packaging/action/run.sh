#!/usr/bin/env bash
# The action's second step: sanrun run or sanrun merge, and the outputs. See docs/ci.md.
set -euo pipefail

refuse() {
  echo "::error title=sanrun::$1"
  printf 'verdict=error\nexit-code=2\n' >>"$GITHUB_OUTPUT"
  exit 2
}

command=${INPUT_COMMAND,,} annotate=${INPUT_ANNOTATE,,} fail=${INPUT_FAIL,,}
[[ $command =~ ^(run|merge)$ ]] || refuse "the input 'command' must be run or merge"
[[ $annotate =~ ^(true|false)$ ]] || refuse "the input 'annotate' must be true or false"
[[ $fail =~ ^(true|false)$ ]] || refuse "the input 'fail' must be true or false"
[[ -n $INPUT_OUT && $INPUT_OUT != *[[:cntrl:]]* ]] || refuse "the input 'out' must be a path on one line"
[[ $command == merge || -z $INPUT_FOLDERS ]] || refuse "the input 'folders' is only for merge"
folder=$(realpath -ms -- "$INPUT_OUT")

# Blanks part words, and quotes join them. Every other byte stands for itself, a backslash too.
piece=$'^([[:space:]]*)(\'([^\'\n]*)\'|"([^"\n]*)"|([^[:space:]\'"]+))'
rest=" ${INPUT_ARGUMENTS//$'\r'/}"
words=()
while [[ $rest =~ $piece ]]; do
  [[ -z ${BASH_REMATCH[1]} ]] || words+=("")
  words[-1]+=${BASH_REMATCH[3]}${BASH_REMATCH[4]}${BASH_REMATCH[5]}
  rest=${rest:${#BASH_REMATCH[0]}}
done
[[ $rest != *[![:space:]]* ]] || refuse "the input 'arguments' has a quote that is not closed on its line"
for word in "${words[@]}"; do
  [[ $word != -- ]] || break
  [[ $word != --out && $word != --out=* ]] || refuse "give the result folder in the input 'out', not with --out"
done

# A pattern that matches nothing stays as it is, for sanrun to name.
folders=()
while read -r pattern; do
  [[ -n $pattern ]] || continue
  mapfile -t matches < <(compgen -G "$pattern" || printf '%s\n' "$pattern")
  for match in "${matches[@]}"; do folders+=("$(realpath -ms -- "$match")"); done
done <<<"${INPUT_FOLDERS//$'\r'/}"

started=$(mktemp "$RUNNER_TEMP/sanrun.XXXXXX")
code=0
SANRUN_ANNOTATE=$annotate "$INPUT_PROGRAM" "$command" --out "$folder" "${folders[@]}" "${words[@]}" || code=$?

# A run that never began leaves an earlier run's result in place.
[[ -f $folder/journal.jsonl && ! $started -nt $folder/journal.jsonl ]] || folder=
[[ $code != 0 || -n $folder ]] || refuse "sanrun wrote no result"
case $code in
  0) verdict=passed ;;
  1) verdict=failed ;;
  2) verdict=error ;;
  *) verdict=incomplete ;;
esac
printf 'verdict=%s\nexit-code=%s\nfolder=%s\n' "$verdict" "$code" "$folder" >>"$GITHUB_OUTPUT"
[[ $fail == false && $verdict != error ]] || exit "$code"
