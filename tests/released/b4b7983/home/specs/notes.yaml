version: 1
toolchains:
  - name: jdk
    description: Java from an installed JDK.
    # The provider applies only where its markers match.
    project:
      any: [pom.xml, build.gradle, Main.java]
    # The first candidate that meets every requirement is mounted read-only at /toolchain/jdk.
    roots:
      - name: home
        mount: jdk
        candidates:
          - { kind: env-dir, var: JAVA_HOME }
          - { kind: path-program, program: javac, ancestors: 2 }
        require:
          - { path: bin/javac, kind: executable }
          - { path: release, kind: file }
    sandbox:
      programs: [javac]
      env:
        JAVA_HOME: "{mount:home}"
    # Facts are read from files. Nothing is run to find them.
    facts:
      - key: jdk.version
        expose-to-model: true
        source: { kind: regex, root: home, path: release, pattern: 'JAVA_VERSION="([^"]+)"' }
    tools:
      - name: jdk_compile
        description: Compile the given source files.
        role: build
        workspace-writes: true
        parameters:
          sources: { kind: workspace-path-list, required: true }
          output: { kind: workspace-path, default: out }
          debug: { kind: boolean }
        commands:
          - argv:
              - javac
              - { option: { name: -d, arg: output } }
              - { flag: { name: -g, when: debug } }
              - { each: sources }
