#!/usr/bin/env bash
# Runs `check` on $PRODUCT, and `diff` if there is a $SNAPSHOT. Both go to the job summary, and the worse exit code is kept.
set -euo pipefail
worst=0

gate() {
    local code=0
    catscan "$@" --format markdown >>"$GITHUB_STEP_SUMMARY" || code=$?
    echo >>"$GITHUB_STEP_SUMMARY"
    ((code == 0)) || echo "catscan $1 exited with $code. The job summary has what it found." >&2
    ((code <= worst)) || worst=$code
}

check=(check "${PRODUCT:?the action needs a path}")
[[ -z ${BASELINE:-} ]] || check+=(--baseline "$BASELINE")
while IFS= read -r argument; do
    argument=${argument%$'\r'}
    [[ -z $argument ]] || check+=("$argument")
done <<<"${ARGUMENTS:-}"

gate "${check[@]}"
[[ -z ${SNAPSHOT:-} ]] || gate diff "$SNAPSHOT" "$PRODUCT"
exit "$worst"
