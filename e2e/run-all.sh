#!/usr/bin/env bash
# Installs and starts all that the tests need, then runs them. With "soak", runs the repeated trials instead.
set -euo pipefail
cd "$(dirname "$0")/.."

is_debian_root() { ((EUID == 0)) && [[ -f /etc/debian_version ]]; }

find_chromium() {
  CHROMIUM=${CHROMIUM:-$(command -v chromium chromium-browser google-chrome | head -1 || true)}
  if [[ -z $CHROMIUM ]] && is_debian_root; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium >/dev/null
    CHROMIUM=$(command -v chromium)
  fi
  if [[ -n $CHROMIUM ]]; then export CHROMIUM; else npx playwright install chromium; fi
}

say_skipped() { printf '\n!!!!!!!! NO TEST ON A REAL CLUSTER WAS RUN: the %s.\n\n' "$no_lab" >&2; }

no_lab=$(e2e/lab/lab check 2>&1) || say_skipped
[[ -z $no_lab || ${CI:-} != true ]] || exit 1

npm install --include=dev --no-save
npm run build
find_chromium

if [[ ${1:-} == soak ]]; then
  projects=()
  on_lab=soak
else
  npm run lint
  npm run typecheck
  npm run test:unit
  projects=(--project offline)
  on_lab=cluster
fi

if [[ -z $no_lab ]]; then
  trap 'e2e/lab/lab down' EXIT
  e2e/lab/lab up
  projects+=(--project "$on_lab")
else
  trap say_skipped EXIT
fi

((${#projects[@]} > 0)) && npx playwright test "${projects[@]}"
