version: "2"
linters:
  default: standard
  enable:
    [bodyclose, copyloopvar, depguard, errorlint, gocritic, lll, misspell, nilerr, unconvert, unparam, usestdlibvars]
  settings:
    lll:
      line-length: 120
      tab-width: 4
    # docs/architecture.md gives the reasons for these directions.
    depguard:
      rules:
        leaves:
          files: ["**/internal/**", "!**/compiler/internal/**", "!**/internal/command/**"]
          deny:
            - {pkg: "github.com/garboard/garboard/compiler$", desc: a leaf knows only compiler/model}
            - {pkg: github.com/garboard/garboard/internal/command, desc: a leaf knows no command}
        compiler:
          files: ["**/compiler/**", "!$test"]
          deny:
            - {pkg: github.com/garboard/garboard/internal/command, desc: the compiler knows no command}
        stages:
          files: ["**/compiler/internal/**", "!**/compiler/internal/pipeline/**"]
          deny:
            - {pkg: github.com/garboard/garboard/compiler/internal/pipeline, desc: only the facade starts a run}
            - {pkg: github.com/garboard/garboard/compiler/internal/rules, desc: only the pipeline runs the rules}
            - {pkg: github.com/garboard/garboard/compiler/internal/generate, desc: only the pipeline generates}
        rules:
          files: ["**/compiler/internal/rules/**", "**/compiler/internal/deployment/**"]
          deny:
            - {pkg: github.com/garboard/garboard/compiler/internal/fleet, desc: rules read the model}
            - {pkg: github.com/garboard/garboard/compiler/internal/handwritten, desc: rules read the model}
        cue:
          files: ["!**/compiler/internal/fleet/**", "!**/internal/edit/**", "!$test"]
          deny:
            - {pkg: cuelang.org/go, desc: only fleet evaluates CUE and only edit changes it}
        helm:
          files: ["!**/compiler/internal/render/helm/**", "!$test"]
          deny:
            - {pkg: helm.sh/helm, desc: only render/helm imports Helm}
        kustomize:
          files: ["!**/compiler/internal/render/kustomize/**", "!$test"]
          deny:
            - {pkg: sigs.k8s.io/kustomize, desc: only render/kustomize imports kustomize}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
