#!/usr/bin/env bash
# Installs and starts all that the tests need, then runs them. With "soak", "bench" or "record", runs that suite instead.
set -euo pipefail
cd "$(dirname "$0")/.."

suite=${1:-test}

is_debian_root() { ((EUID == 0)) && [[ -f /etc/debian_version ]]; }

apt_install() {
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# The tests start a server of their own from these programs.
find_postgres() {
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null && return
  if is_debian_root; then apt_install postgresql; else echo '!!!!!!!! POSTGRESQL IS NOT INSTALLED: its tests are skipped.' >&2; fi
}

chromium_path() { echo "${CHROMIUM:-$(command -v chromium chromium-browser google-chrome | head -1)}"; }

find_chromium() { [[ -n $(chromium_path) ]] || ! is_debian_root || apt_install chromium; }

say_skipped() { printf '\n!!!!!!!! NO TEST ON A REAL CLUSTER WAS RUN: the %s.\n\n' "$no_lab" >&2; }

no_lab=$(e2e/lab/lab check 2>&1) || say_skipped
[[ -z $no_lab || ${CI:-} != true ]] || exit 1

log=$(mktemp)
finish() {
  rm -f "$log"
  if [[ -z $no_lab ]]; then e2e/lab/lab down; else say_skipped; fi
}
trap 'wait; finish' EXIT

# Programs are fetched while the project builds.
(
  find_chromium
  find_postgres
  [[ -n $no_lab ]] || e2e/lab/lab up
) >"$log" 2>&1 &
fetching=$!

npm install --include=dev --no-save
npm run build
wait $fetching || { cat "$log"; exit 1; }
cat "$log"
CHROMIUM=$(chromium_path)
if [[ -n $CHROMIUM ]]; then export CHROMIUM; else npx playwright install chromium; fi

if [[ $suite == test ]]; then
  npm run test:unit
  # Tests on the lab mostly wait, which leaves time for the rest.
  nice -n 10 sh -c 'npm run lint && npm run typecheck && npx playwright test --project offline --output test-results/offline' >"$log" 2>&1 &
  checking=$!
  status=0
  [[ -n $no_lab ]] || npx playwright test --project cluster --output test-results/cluster || status=1
  wait $checking || status=1
  cat "$log"
  exit $status
else
  [[ -z $no_lab ]] && npx playwright test --project "$suite"
fi
