#!/bin/sh
# Runs an analysis of 600 files three times on a new ledger, and draws it: sh docs/lineage-pipeline.sh docs/pipeline.svg
# It needs record and awk on PATH. The readings are made up.
set -eu
picture=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset RECORD_LEDGER
record init >/dev/null 2>&1

mkdir -p data/gauges basins fits
awk 'BEGIN { for (g = 1; g <= 600; g++) {
	file = "data/gauges/" g ".csv"; print g "," g * 7 % 23 > file; close(file)
	print g "," g % 12 + 1 > "data/basins.csv"
} }'
echo 'cat data/gauges/*.csv | sort -n' >merge.sh
echo 'NR == FNR { basin[$1] = $2; next } { print $2 > ("basins/" basin[$1] ".csv") }' >split.awk
echo '{ sum += $1 } END { print sum / NR }' >fit.awk
echo 'cat fits/*.txt | sort -n >table.csv; wc -l data/basins.csv table.csv >figure.txt' >report.sh

record run --in data/gauges --out levels.csv -- sh merge.sh >levels.csv
record run --out basins -- awk -F, -f split.awk data/basins.csv levels.csv
for basin in 1 2 3 4 5 6 7 8 9 10 11 12; do
	record run --out "fits/$basin.txt" -- awk -f fit.awk "basins/$basin.csv" >"fits/$basin.txt"
done
record run --in fits data/basins.csv --out table.csv figure.txt -- sh report.sh

for gauge in 17 240; do
	echo "$gauge,99" >"data/gauges/$gauge.csv"
	record rerun
done
record rerun --check figure.txt

record lineage --engine layered --direction down --plain -o "$picture"
