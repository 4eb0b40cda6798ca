version: 1
toolchains:
  - name: go
    description: Go from the installed GOROOT, offline, with the user's module cache.
    project:
      any: [go.mod, go.work]
    roots:
      - name: goroot
        mount: go
        candidates:
          - { kind: env-dir, var: GOROOT }
          - { kind: path-program, program: go, ancestors: 2 }
        require:
          - { path: bin/go, kind: executable }
          - { path: VERSION, kind: file }
    sandbox:
      programs: [go, gofmt]
      # Every run already has GOCACHE in the workspace.
      env:
        GOROOT: "{mount:goroot}"
        GOENV: "off"
        GOTOOLCHAIN: local
        GOSUMDB: "off"
        GOPROXY: "off"
    facts:
      - key: go.version
        expose-to-model: true
        source: { kind: first-line, root: goroot, path: VERSION }
    tools:
      - name: go_build
        description: Compile packages.
        role: build
        workspace-writes: true
        parameters: &packages
          package: { kind: string, default: ./..., description: A package or a pattern }
        commands:
          - argv: [go, build, { arg: package }]
      - name: go_test
        description: Run the tests of packages.
        role: test
        workspace-writes: true
        parameters: *packages
        commands:
          - argv: [go, test, { arg: package }]
      - name: go_vet
        description: Report suspicious constructs in packages.
        role: check
        workspace-writes: true
        parameters: *packages
        commands:
          - argv: [go, vet, { arg: package }]
      - name: go_fmt_check
        description: Name those of the given files that gofmt would change.
        role: fmt-check
        empty-stdout: true
        parameters: &files
          paths: { kind: workspace-path-list, required: true, min-items: 1, description: Go source files }
        commands:
          - argv: [gofmt, -l, { each: paths }]
      - name: go_fmt
        description: Rewrite the given files with gofmt.
        workspace-writes: true
        writes: [paths]
        parameters: *files
        commands:
          - argv: [gofmt, -w, { each: paths }]
      - name: go_bench
        description: Run the benchmarks of packages, without their tests.
        workspace-writes: true
        parameters: *packages
        commands:
          - argv: [go, test, -run, ^$, -bench, ., { arg: package }]
      - name: go_run
        description: Compile a main package and run it.
        workspace-writes: true
        parameters:
          package: { kind: string, default: ., description: A main package }
          args: { kind: string-list, description: Arguments for the program }
        commands:
          - argv: [go, run, { arg: package }, { rest: { arg: args } }]
      - name: go_fetch
        description: Check that every module is in the local cache.
        workspace-writes: true
        commands:
          - argv: [go, mod, download]
