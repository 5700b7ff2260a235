# Counts the Go code in each part of this repository. From the repository's root:
#
#   record init
#   record mission run examples/survey/mission.yaml -j 4 -- examples/survey/count.sh
name: survey
budget: {ceiling: 5000, reserve: 200, unit: files}
deadline: 10m
verifiers:
  - builtin: output
  - builtin: evidence
  - builtin: cost
  - name: recount
    command: [./recount.sh]
    good: [samples/good.json]
    bad: [samples/wrong-count.json, samples/prose.txt]
needs:
  - {kind: count, subject: artifact}
  - {kind: count, subject: chain}
  - {kind: count, subject: cmd}
  - {kind: count, subject: internal}
  - {kind: count, subject: ledger}
  - {kind: count, subject: lineage}
  - {kind: count, subject: manifest}
