#!/bin/sh
# Fits β to phase 1 of a log, with curl alone: sh examples/client.sh examples/advice-study.csv
set -eu
api="${BETARHO_URL:-http://127.0.0.1:3000}/v1"

call() {
  curl --silent --show-error --fail-with-body --header "authorization: Bearer ${BETARHO_KEY:-}" "$@"
}
# Prints a field of the answer, or the whole answer if it is a refusal.
ask() {
  field=$1 && shift
  answer=$(call "$@") || { echo "$answer" >&2 && exit 1; }
  printf %s "$answer" | grep -o "\"$field\":\"[^\"]*" | head -n 1 | cut -d '"' -f 4
}

dataset=$(ask id "$api/datasets" --form "files=@$1")
fit=$(ask id "$api/fits" --header "content-type: application/json" \
  --data '{"dataset": "'"$dataset"'", "model": "beta", "where": {"phase": 1}, "seed": 1}')

while :; do
  status=$(ask status "$api/fits/$fit")
  case $status in
    succeeded) break ;;
    queued | running) sleep 1 ;;
    *) call "$api/fits/$fit" >&2 && exit 1 ;;
  esac
done

call "$api/fits/$fit/summary.csv" --output summary.csv
call "$api/fits/$fit/draws.csv" --output draws.csv
call "$api/fits/$fit/report" --output report.html
echo "Wrote summary.csv, draws.csv and report.html"
