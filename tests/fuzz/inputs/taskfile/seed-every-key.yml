version: '3'
includes:
  a: lib.yml
  b: {taskfile: ./dir, optional: true, flatten: yes, internal: false, excludes: [x], aliases: [y]}
  c: 'https://example.invalid/Taskfile.yml'
  d: {taskfile: './{{.OS}}.yml', internal: '{{.X}}'}
x-hidden: &hidden {internal: true, cmds: [echo]}
x-more: &more {<<: *hidden, desc: d}
tasks:
  top: echo
  list: [echo]
  secret: *hidden
  merged: {<<: [*more, *hidden], internal: !!bool false}
  "wild-*":
    cmds:
      - |
        echo
