version: 1
toolchains:
  - name: yarn
    description: The scripts of the top package.json, through Yarn classic, offline.
    project:
      all: [package.json, yarn.lock]
      refuse-if-all: [package-lock.json, yarn.lock]
    sandbox:
      programs: [yarn]
      env:
        YARN_DISABLE_SELF_UPDATE_CHECK: "true"
    values:
      - name: scripts
        source: { kind: json-map-keys, path: package.json, pointer: /scripts }
    tools:
      - name: yarn_run
        description: Run a script of package.json.
        workspace-writes: true
        parameters:
          script: { kind: enum, values: scripts, required: true, description: The script }
          args: { kind: string-list, description: Arguments for the script }
        commands:
          - argv: [yarn, --offline, run, { arg: script }, { rest: { arg: args } }]
