version: 1
toolchains:
  - name: hello
    description: Replace echo with your own program.
    sandbox:
      programs: [echo]
    tools:
      - name: hello_greet
        description: Print a greeting.
        # The workspace is read-only unless this is true.
        workspace-writes: false
        parameters:
          who: { kind: string, default: world }
        commands:
          - argv: [echo, Hello, { arg: who }]
