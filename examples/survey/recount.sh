#!/bin/sh
# The verifier: reads a result on stdin, and counts again in another way.
set -eu
claimed=$(cat)
folder=$(echo "$claimed" | sed -n 's/^{"folder":"\([^"]*\)".*/\1/p')
cd ../..
[ -d "$folder" ] || { echo "the result names no folder" >&2; exit 1; }

files=0 lines=0
for file in "$folder"/*.go; do
	[ -f "$file" ] || continue
	files=$((files + 1)) lines=$((lines + $(awk 'END { print NR }' "$file")))
done
[ "$claimed" = "{\"folder\":\"$folder\",\"files\":$files,\"lines\":$lines}" ] || {
	echo "$folder has $lines lines in $files Go files" >&2
	exit 1
}
