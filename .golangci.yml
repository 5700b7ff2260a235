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
        # A layer may not import the layers above it. docs/architecture.md has the table.
        text:
          list-mode: lax
          files: ["${config-path}/internal/text/**", "!$test"]
          deny: [pkg: github.com/record/record/]
          allow:
            - github.com/record/record/internal/text
        chain:
          list-mode: lax
          files: ["${config-path}/chain/**", "${config-path}/artifact/**", "!$test"]
          deny: [pkg: github.com/record/record/]
          allow:
            - github.com/record/record/internal/text
            - github.com/record/record/chain
            - github.com/record/record/artifact
        rules:
          list-mode: lax
          files: ["${config-path}/internal/rules/**", "!$test"]
          deny: [pkg: github.com/record/record/]
          allow:
            - github.com/record/record/internal/text
            - github.com/record/record/chain
            - github.com/record/record/artifact
            - github.com/record/record/internal/rules
        storage:
          list-mode: lax
          files: ["${config-path}/internal/storage/**", "!$test"]
          deny: [pkg: github.com/record/record/]
          allow:
            - github.com/record/record/internal/text
            - github.com/record/record/chain
            - github.com/record/record/artifact
            - github.com/record/record/internal/rules
            - github.com/record/record/internal/storage
        workspace:
          list-mode: lax
          files: ["${config-path}/internal/workspace/**", "!$test"]
          deny: [pkg: github.com/record/record/]
          allow:
            - github.com/record/record/internal/text
            - github.com/record/record/chain
            - github.com/record/record/artifact
            - github.com/record/record/internal/rules
            - github.com/record/record/internal/storage
            - github.com/record/record/internal/workspace
        lineage:
          list-mode: lax
          files: ["${config-path}/lineage/**", "${config-path}/manifest/**", "!$test"]
          deny: [pkg: github.com/record/record/]
          allow:
            - github.com/record/record/internal/text
            - github.com/record/record/internal/workspace/git
            - github.com/record/record/lineage
            - github.com/record/record/manifest
        engine:
          list-mode: lax
          files: ["${config-path}/internal/engine/**", "!$test"]
          deny: [pkg: github.com/record/record/]
          allow:
            - github.com/record/record/internal/text
            - github.com/record/record/chain
            - github.com/record/record/artifact
            - github.com/record/record/internal/rules
            - github.com/record/record/internal/storage
            - github.com/record/record/internal/workspace
            - github.com/record/record/lineage
            - github.com/record/record/manifest
            - github.com/record/record/internal/engine
        ops:
          list-mode: lax
          files: ["${config-path}/internal/ops/**", "!$test"]
          deny:
            - pkg: github.com/record/record/internal/custody
            - pkg: github.com/record/record/ledger
            - pkg: github.com/record/record/internal/agent
            - pkg: github.com/record/record/internal/importers
            - pkg: github.com/record/record/internal/runner
            - pkg: github.com/record/record/internal/server
            - pkg: github.com/record/record/internal/cli
            - pkg: github.com/record/record/internal/dev
        custody:
          list-mode: lax
          files: ["${config-path}/internal/custody/**", "!$test"]
          deny:
            - pkg: github.com/record/record/ledger
            - pkg: github.com/record/record/internal/agent
            - pkg: github.com/record/record/internal/importers
            - pkg: github.com/record/record/internal/runner
            - pkg: github.com/record/record/internal/server
            - pkg: github.com/record/record/internal/cli
            - pkg: github.com/record/record/internal/dev
        ledger:
          list-mode: lax
          files: ["${config-path}/ledger/**", "!$test"]
          deny:
            - pkg: github.com/record/record/internal/agent
            - pkg: github.com/record/record/internal/importers
            - pkg: github.com/record/record/internal/runner
            - pkg: github.com/record/record/internal/server
            - pkg: github.com/record/record/internal/cli
            - pkg: github.com/record/record/internal/dev
        agent:
          list-mode: lax
          files: ["${config-path}/internal/agent/**", "!$test"]
          deny:
            - pkg: github.com/record/record/internal/importers
            - pkg: github.com/record/record/internal/runner
            - pkg: github.com/record/record/internal/server
            - pkg: github.com/record/record/internal/cli
            - pkg: github.com/record/record/internal/dev
        importers:
          list-mode: lax
          files: ["${config-path}/internal/importers/**", "!$test"]
          deny:
            - pkg: github.com/record/record/internal/runner
            - pkg: github.com/record/record/internal/server
            - pkg: github.com/record/record/internal/cli
            - pkg: github.com/record/record/internal/dev
        runner:
          list-mode: lax
          files: ["${config-path}/internal/runner/**", "!$test"]
          deny:
            - pkg: github.com/record/record/internal/server
            - pkg: github.com/record/record/internal/cli
            - pkg: github.com/record/record/internal/dev
        server:
          list-mode: lax
          files: ["${config-path}/internal/server/**", "!$test"]
          deny:
            - pkg: github.com/record/record/internal/cli
            - pkg: github.com/record/record/internal/dev
        cli:
          list-mode: lax
          files: ["${config-path}/internal/cli/**", "${config-path}/cmd/**", "!$test"]
          deny:
            - pkg: github.com/record/record/internal/dev
        rules-do-no-io:
          files: ["${config-path}/internal/rules/**", "!$test"]
          deny:
            - pkg: os
            - pkg: net
            - pkg: crypto/rand
            - pkg: math/rand
  exclusions:
    presets: [std-error-handling]
    rules:
      # A command is documented by its help and an operation by its summary, which stand where the comment would.
      - path: ^internal/(cli|ops)/.*/
        text: should have comment
      # The package ledger exports these options and reports under the same names.
      - path: ^internal/custody/(release|verify)/
        text: stutters

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
