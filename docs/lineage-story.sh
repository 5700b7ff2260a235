#!/bin/sh
# Plays a small made-up study on a new ledger, and draws it: sh docs/lineage-story.sh docs/lineage.svg
# It needs record and jq on PATH.
set -eu
picture=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export RECORD_LEDGER="$work/ledger"
record init >/dev/null 2>&1

# Each file holds its own name, so that no two have the same bytes.
add() { # actor, file, subject, flags
	who=$1 file=$2 subject=$3 && shift 3 && echo "$file" >"$file"
	record add "$file" --for "$subject" --as "$who" --json "$@" | jq -r .id
}
post() { record need post --as ana --json "$@" | jq -r .id; }
claim() { record claim --json "$@" | jq -r .token; }

readings=$(add ana readings.csv "log the river gauges")
cleaning=$(post --kind clean --subject "remove sensor drift" --parent "$readings")
token=$(claim "$cleaning" --as ben)
record submit --need "$cleaning" --token "$token" --as ben --failed "the clock runs backwards at row 212" >/dev/null
slow=$(claim "$cleaning" --as cho --lease 1s)
sleep 2
token=$(claim "$cleaning" --as dee)
echo "by dee" >levels.csv
levels=$(record submit levels.csv --need "$cleaning" --token "$token" --as dee --json | jq -r .id)
echo "by cho" >levels.csv
record submit levels.csv --need "$cleaning" --token "$slow" --as cho >/dev/null 2>&1 || test $? = 4

rain=$(add cho rainfall.csv "fetch the rainfall")
model=$(add ben model.json "fit a flood model" --parent "$levels" --parent "$rain")
add dee peaks.svg "plot the yearly peaks" --parent "$levels" >/dev/null
post --kind check --subject "test it on the last flood" --parent "$model" >/dev/null
record veto "$rain" --as dee --reason "the gauge was blocked" --source "the station's log" >/dev/null

record lineage --engine layered --direction right -o "$picture"
