version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        # A command's output is checked once, when it is flushed.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        graphviz-slows-every-start:
          files: ["$all", "!${config-path}/cmd/record-graphviz/**"]
          deny:
            - pkg: github.com/goccy/go-graphviz
        foundations:
          files: ["${config-path}/chain/*.go", "${config-path}/artifact/*.go", "${config-path}/lineage/**", "${config-path}/manifest/**", "!$test"]
          deny:
            - pkg: github.com/record/record/ledger
            - pkg: github.com/record/record/internal/rules
            - pkg: github.com/record/record/internal/engine/index
            - pkg: github.com/record/record/internal/engine
            - pkg: github.com/record/record/internal/cli
        rules-do-no-io:
          files: ["${config-path}/internal/rules/**", "!$test"]
          deny:
            - pkg: os
            - pkg: net/http
            - pkg: crypto/rand
            - pkg: github.com/record/record/ledger
            - pkg: github.com/record/record/internal/engine/index
            - pkg: github.com/record/record/internal/engine
        ledger-knows-no-front-end:
          files: ["${config-path}/ledger/*.go", "${config-path}/internal/engine/*.go", "${config-path}/internal/engine/index/*.go", "!$test"]
          deny:
            - pkg: github.com/record/record/internal/cli
            - pkg: github.com/record/record/internal/importers
            - pkg: github.com/record/record/internal/runner/worker
            - pkg: github.com/record/record/internal/agent/hook
            - pkg: github.com/record/record/internal/agent/mcp
        front-ends-use-the-ledger:
          files: ["${config-path}/internal/cli/**", "${config-path}/internal/importers/**", "${config-path}/internal/runner/worker/**", "${config-path}/internal/agent/hook/**", "${config-path}/internal/agent/mcp/**", "${config-path}/internal/server/**", "${config-path}/internal/server/web/**", "!$test"]
          deny:
            - pkg: github.com/record/record/internal/rules
            - pkg: github.com/record/record/internal/engine/index
            - pkg: github.com/record/record/internal/engine
  exclusions:
    presets: [std-error-handling]
    rules:
      # A command is documented by its help, which stands where the comment would.
      - path: ^internal/cli/(agents|app|audit|complete|contest|describe|keep|missions|param|read|work)/
        text: should have comment

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
