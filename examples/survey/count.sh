#!/bin/sh
# The worker: counts the Go files in one folder, and posts a need for each folder below it.
set -eu
folder=$RECORD_SUBJECT
set -- "$folder"/*.go
[ -f "$1" ] || set --
lines=$(($(cat "$@" </dev/null | wc -l)))

needs=
for below in "$folder"/*/; do
	case $below in */testdata/ | *'*/') continue ;; esac
	needs="$needs${needs:+,}{\"kind\":\"count\",\"subject\":\"${below%/}\"}"
done

printf '{"folder":"%s","files":%d,"lines":%d}\n' "$folder" $# "$lines"
cat >"$RECORD_REPORT" <<END
{"cost": $#, "findings": [{"text": "$lines lines in $# Go files", "evidence": "$folder/*.go"}], "needs": [$needs]}
END
