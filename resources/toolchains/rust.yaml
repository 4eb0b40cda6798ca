version: 1
toolchains:
  - name: rust
    description: Rust from rustup's stable toolchain, locked and offline, with the user's crate cache.
    project:
      all: [Cargo.toml]
    roots:
      - name: rustup
        mount: rustup
        candidates:
          - { kind: env-dir, var: RUSTUP_HOME }
          - { kind: home-dir, path: .rustup }
        require:
          - { path: toolchains/stable-x86_64-unknown-linux-gnu/bin/cargo, kind: executable }
          - { path: toolchains/stable-x86_64-unknown-linux-gnu/bin/rustc, kind: executable }
    sandbox:
      programs: [cargo, rustfmt]
      env:
        RUSTUP_HOME: "{mount:rustup}"
        RUSTUP_TOOLCHAIN: stable-x86_64-unknown-linux-gnu
        CARGO_NET_OFFLINE: "true"
    facts:
      - key: rust.version
        expose-to-model: true
        source:
          kind: toml-field
          root: rustup
          path: toolchains/stable-x86_64-unknown-linux-gnu/lib/rustlib/multirust-channel-manifest.toml
          section: pkg.rustc
          key: version
    tools:
      - name: rust_check
        description: Type-check without producing binaries.
        role: check
        workspace-writes: true
        parameters: &selection
          package: { kind: string, description: One package of the Cargo workspace }
          release: { kind: boolean, description: Use the release profile }
        commands:
          - argv:
              - cargo
              - check
              - --locked
              - --offline
              - &package { option: { name: --package, arg: package } }
              - &release { flag: { name: --release, when: release } }
      - name: rust_build
        description: Compile libraries and binaries.
        role: build
        workspace-writes: true
        parameters: *selection
        commands:
          - argv: [cargo, build, --locked, --offline, *package, *release]
      - name: rust_test
        description: Compile and run the tests.
        role: test
        workspace-writes: true
        parameters: *selection
        commands:
          - argv: [cargo, test, --locked, --offline, *package, *release]
      - name: rust_clippy
        description: Lint with Clippy; any warning fails.
        workspace-writes: true
        parameters: *selection
        commands:
          - argv: [cargo, clippy, --locked, --offline, *package, *release, --, -D, warnings]
      - name: rust_fmt_check
        description: Show what rustfmt would change.
        role: fmt-check
        commands:
          - argv: [cargo, fmt, --all, --, --check]
      - name: rust_fmt
        description: Rewrite the given files with rustfmt, but not the modules that they declare.
        workspace-writes: true
        writes: [paths]
        parameters:
          paths: { kind: workspace-path-list, required: true, min-items: 1, description: Rust source files }
        commands:
          - argv: [rustfmt, --edition, "2021", --config, skip_children=true, { each: paths }]
      - name: rust_bench
        description: Compile and run the benchmarks.
        workspace-writes: true
        parameters: *selection
        commands:
          # cargo bench has no --release.
          - argv: [cargo, bench, --locked, --offline, *package, { flag: { name: --profile=release, when: release } }]
      - name: rust_run
        description: Compile a binary and run it.
        workspace-writes: true
        parameters:
          bin: { kind: string, required: true, description: The binary's name }
          package: { kind: string, description: The package that holds it }
          release: { kind: boolean, description: Use the release profile }
          args: { kind: string-list, description: Arguments for the binary }
        commands:
          - argv:
              - cargo
              - run
              - --locked
              - --offline
              - *package
              - *release
              - { option: { name: --bin, arg: bin } }
              - { rest: { arg: args, separator: -- } }
      - name: rust_fetch
        description: Check that every locked dependency is in the local cache.
        workspace-writes: true
        commands:
          - argv: [cargo, fetch, --locked, --offline]
