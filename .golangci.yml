version: "2"
run:
  timeout: 20m
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - unconvert
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # The import table of docs/architecture.md. Tests may import anything, but for the checker of the promises.
    depguard:
      rules:
        api:
          files: ["${base-path}/api/**", "!$test"]
          list-mode: lax
          allow: [flotilla.dev/flotilla/api]
          deny:
            - {pkg: flotilla.dev/flotilla, desc: api imports nothing else of flotilla}
        shard:
          files: ["${base-path}/shard/**", "!$test"]
          list-mode: lax
          allow: [flotilla.dev/flotilla/api, flotilla.dev/flotilla/shard]
          deny:
            - {pkg: flotilla.dev/flotilla, desc: shard imports only api}
        clusters:
          files: ["${base-path}/clusters/**", "!$test"]
          list-mode: lax
          allow: [flotilla.dev/flotilla/api, flotilla.dev/flotilla/clusters, flotilla.dev/flotilla/internal/jq]
          deny:
            - {pkg: flotilla.dev/flotilla, desc: clusters imports only api and internal/jq}
        rollout:
          files: ["${base-path}/rollout/**", "!$test"]
          list-mode: lax
          allow: [flotilla.dev/flotilla/api, flotilla.dev/flotilla/rollout]
          deny:
            - {pkg: flotilla.dev/flotilla, desc: rollout imports only api}
        checker:
          files: ["${base-path}/test/chaos/check/*.go"]
          list-mode: strict
          allow: [$gostd]
        product:
          files: ["!${base-path}/test/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: flotilla.dev/flotilla/test, desc: the product does not import test code}
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
