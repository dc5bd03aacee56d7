version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    # The import rules of docs/architecture.md. An entry is a path prefix unless it ends with $.
    depguard:
      rules:
        standalone:
          list-mode: lax
          files: ["${base-path}/args/**", "${base-path}/result/**", "${base-path}/internal/arm/**", "${base-path}/internal/armsim/**", "${base-path}/internal/recovery/**", "!$test"]
          deny: &project
            - {pkg: azure_rm_vm/, desc: see the package table in docs/architecture.md}
        azure:
          list-mode: lax
          files: ["${base-path}/internal/azure/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/args$
            - azure_rm_vm/internal/azure
        cache:
          list-mode: lax
          files: ["${base-path}/internal/cache/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
        option:
          list-mode: lax
          files: ["${base-path}/internal/option/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/args$
        plan:
          list-mode: lax
          files: ["${base-path}/internal/plan/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/internal/cache$
            - azure_rm_vm/internal/option$
        resource:
          list-mode: lax
          files: ["${base-path}/internal/resource/*.go", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/args$
            - azure_rm_vm/internal/cache$
            - azure_rm_vm/internal/option$
            - azure_rm_vm/internal/plan$
        resource-types:
          list-mode: lax
          files: ["${base-path}/internal/resource/*/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/args$
            - azure_rm_vm/internal/cache$
            - azure_rm_vm/internal/option$
            - azure_rm_vm/internal/plan$
            - azure_rm_vm/internal/resource
        observe:
          list-mode: lax
          files: ["${base-path}/internal/observe/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/internal/azure
            - azure_rm_vm/internal/cache$
        apply:
          list-mode: lax
          files: ["${base-path}/internal/apply/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/internal/azure
            - azure_rm_vm/internal/cache$
            - azure_rm_vm/internal/plan$
        reconcile:
          list-mode: lax
          files: ["${base-path}/internal/reconcile/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/result$
            - azure_rm_vm/internal/apply$
            - azure_rm_vm/internal/azure
            - azure_rm_vm/internal/cache$
            - azure_rm_vm/internal/observe$
            - azure_rm_vm/internal/plan$
        framework:
          list-mode: lax
          files: ["${base-path}/internal/framework/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/args$
            - azure_rm_vm/result$
            - azure_rm_vm/internal/azure
            - azure_rm_vm/internal/cache$
            - azure_rm_vm/internal/observe$
            - azure_rm_vm/internal/option$
            - azure_rm_vm/internal/plan$
            - azure_rm_vm/internal/reconcile$
            - azure_rm_vm/internal/resource$
        modules:
          list-mode: lax
          files: ["${base-path}/module/*/**", "!${base-path}/module/vm/**", "!${base-path}/module/inventory/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/args$
            - azure_rm_vm/result$
            - azure_rm_vm/internal/cache$
            - azure_rm_vm/internal/framework$
            - azure_rm_vm/internal/observe$
            - azure_rm_vm/internal/option$
            - azure_rm_vm/internal/plan$
            - azure_rm_vm/internal/reconcile$
            - azure_rm_vm/internal/resource
        inventory:
          list-mode: lax
          files: ["${base-path}/module/inventory/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/args$
            - azure_rm_vm/result$
            - azure_rm_vm/internal/cache$
            - azure_rm_vm/internal/framework$
            - azure_rm_vm/internal/observe$
            - azure_rm_vm/internal/option$
            - azure_rm_vm/internal/plan$
            - azure_rm_vm/internal/reconcile$
            - azure_rm_vm/internal/resource
            - azure_rm_vm/module/vm/output$
        vm:
          list-mode: lax
          files: ["${base-path}/module/vm/*.go", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/args$
            - azure_rm_vm/result$
            - azure_rm_vm/internal/cache$
            - azure_rm_vm/internal/framework$
            - azure_rm_vm/internal/observe$
            - azure_rm_vm/internal/option$
            - azure_rm_vm/internal/plan$
            - azure_rm_vm/internal/reconcile$
            - azure_rm_vm/internal/resource
            - azure_rm_vm/module/vm/
        vm-planners:
          list-mode: lax
          files: ["${base-path}/module/vm/*/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/args$
            - azure_rm_vm/result$
            - azure_rm_vm/internal/cache$
            - azure_rm_vm/internal/framework$
            - azure_rm_vm/internal/observe$
            - azure_rm_vm/internal/option$
            - azure_rm_vm/internal/plan$
            - azure_rm_vm/internal/reconcile$
            - azure_rm_vm/internal/resource
            - azure_rm_vm/module/vm/scope$
        registry:
          list-mode: lax
          files: ["${base-path}/module/*.go", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/args$
            - azure_rm_vm/result$
            - azure_rm_vm/internal/framework$
            - azure_rm_vm/module/
        binary:
          list-mode: lax
          files: ["${base-path}/cmd/azure_rm_vm/**", "!$test"]
          deny: *project
          allow:
            - azure_rm_vm/internal/arm$
            - azure_rm_vm/internal/recovery$
            - azure_rm_vm/args$
            - azure_rm_vm/result$
            - azure_rm_vm/internal/framework$
            - azure_rm_vm/module$
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB"
        - name: context-keys-type
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
    staticcheck:
      # ST1005: errors are shown to users as sentences, and many begin with a name such as Azure.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022]
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
