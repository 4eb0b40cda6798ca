version: 1
toolchains:
  - name: npm
    description: The scripts of the top package.json, through npm, offline.
    project:
      all: [package.json]
      none: [yarn.lock]
      refuse-if-all: [package-lock.json, yarn.lock]
    sandbox:
      programs: [npm]
      env:
        NPM_CONFIG_OFFLINE: "true"
        NPM_CONFIG_UPDATE_NOTIFIER: "false"
    values:
      - name: scripts
        source: { kind: json-map-keys, path: package.json, pointer: /scripts }
    tools:
      - name: npm_run
        description: Run a script of package.json.
        workspace-writes: true
        parameters:
          script: { kind: enum, values: scripts, required: true, description: The script }
          args: { kind: string-list, description: Arguments for the script }
        commands:
          - argv: [npm, run, { arg: script }, { rest: { arg: args, separator: -- } }]
