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
    - forbidigo
    - misspell
    - nolintlint
    - unconvert
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # A decision has no clock. The exclusions confine this to the packages that decide.
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$', msg: a decision takes the time as an argument}
        - {pattern: '^v1\.(Now|NowMicro)$', msg: a decision takes the time as an argument}
    # The import table of docs/architecture.md. Tests may import anything, but for the checker of the promises.
    depguard:
      rules:
        api:
          files: ["${base-path}/api/**", "!$test"]
          list-mode: lax
          allow: [flotilla.dev/flotilla/api, flotilla.dev/flotilla/internal/pack]
          deny:
            - {pkg: flotilla.dev/flotilla, desc: api imports only internal/pack}
        shard:
          files: ["${base-path}/shard/**", "!$test"]
          list-mode: lax
          allow: [flotilla.dev/flotilla/api, flotilla.dev/flotilla/shard, flotilla.dev/flotilla/internal]
          deny:
            - {pkg: flotilla.dev/flotilla, desc: shard imports only api and internal}
        clusters:
          files: ["${base-path}/clusters/**", "!$test"]
          list-mode: lax
          allow: [flotilla.dev/flotilla/api, flotilla.dev/flotilla/clusters, flotilla.dev/flotilla/internal]
          deny:
            - {pkg: flotilla.dev/flotilla, desc: clusters imports only api and internal}
        rollout:
          files: ["${base-path}/rollout/**", "!$test"]
          list-mode: lax
          allow: [flotilla.dev/flotilla/api, flotilla.dev/flotilla/rollout]
          deny:
            - {pkg: flotilla.dev/flotilla, desc: rollout imports only api}
        decide:
          files: ["**/decide/**", "**/internal/plan/**", "**/internal/deletion/**", "${base-path}/rollout/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: context, desc: a decision does no I/O}
            - {pkg: log, desc: a decision does no I/O}
            - {pkg: net/http, desc: a decision does no I/O}
            - {pkg: os, desc: a decision does no I/O}
            - {pkg: sync, desc: a decision has no goroutine}
            - {pkg: golang.org/x/sync, desc: a decision has no goroutine}
            - {pkg: k8s.io/client-go, desc: a decision has no client}
            - {pkg: sigs.k8s.io/controller-runtime, desc: a decision has no client}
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
    rules:
      - {linters: [forbidigo], path-except: '(/decide|/internal/plan|/internal/deletion|^rollout)/'}
      - {linters: [forbidigo], path: _test\.go}
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
