version: 1
toolchains:
  - name: kit
    description: A kit
    project: {all: [kit.lock], any: [], none: [other.lock], refuse-if-all: [a.lock, b.lock]}
    roots:
      - name: sdk
        mount: kit
        candidates:
          - {kind: env-dir, var: KIT_HOME}
          - {kind: home-dir, path: .kit}
          - {kind: path-program, program: kit, ancestors: 2}
        require:
          - {path: bin/kit, kind: executable}
    sandbox:
      programs: [kit]
      env:
        KIT_HOME: "{mount:sdk}"
        KIT_OUT: "{workspace}/out"
    facts:
      - {key: kit.name, source: {kind: literal, value: Kit}}
      - {key: kit.version, expose-to-model: true, source: {kind: first-line, root: sdk, path: VERSION}}
      - {key: kit.edition, source: {kind: toml-field, root: sdk, path: kit.toml, section: a.b, key: edition}}
      - {key: kit.build, source: {kind: regex, root: sdk, path: VERSION, pattern: 'build (\d+)'}}
    values:
      - {name: targets, source: {kind: json-map-keys, path: kit.json, pointer: /targets}}
      - {name: tasks, source: {kind: taskfile-tasks, files: [Taskfile.yml]}}
    tools:
      - name: kit_all
        description: Uses each segment.
        role: fmt-check
        workspace-writes: true
        empty-stdout: false
        writes: [files]
        parameters:
          word: {kind: string, description: A word}
          fast: {kind: boolean, default: false}
          extra: {kind: string-list, min-items: 0, max-items: 3}
          out: {kind: workspace-path}
          files: {kind: workspace-path-list}
          target: {kind: enum, values: targets, required: true}
        commands:
          - argv:
              - kit
              - 1.10
              - no
              - null
              - {value: targets}
              - {arg: target}
              - {arg: word}
              - {option: {name: --out, arg: out}}
              - {flag: {name: --fast, when: fast}}
              - {each: files}
              - {rest: {arg: extra, separator: --}}
          - for-each: files
            argv: [kit, one, {item: true}]
