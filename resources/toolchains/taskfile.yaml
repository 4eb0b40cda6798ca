version: 1
toolchains:
  - name: taskfile
    description: The public tasks of the Taskfile and its local includes.
    project:
      any: &spellings [Taskfile.yml, taskfile.yml, Taskfile.yaml, taskfile.yaml,
                       Taskfile.dist.yml, taskfile.dist.yml, Taskfile.dist.yaml, taskfile.dist.yaml]
    sandbox:
      programs: [task]
    values:
      - name: tasks
        source: { kind: taskfile-tasks, files: *spellings }
    tools:
      - name: taskfile_run
        description: Run a task.
        workspace-writes: true
        parameters:
          task: { kind: enum, values: tasks, required: true, description: The task }
          args: { kind: string-list, description: Its CLI_ARGS }
        commands:
          - argv: [task, --taskfile, { value: tasks }, { arg: task }, { rest: { arg: args, separator: -- } }]
