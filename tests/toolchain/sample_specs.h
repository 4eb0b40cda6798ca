#pragma once

#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/toolchain/tool_plan.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

namespace grantscope::test {

/// Uses every key of the format. Tests name its lines, so add to the end.
constexpr std::string_view wholeSpec = R"yaml(version: 1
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
)yaml";

inline std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    const std::size_t at = text.find(from);
    if (at == std::string_view::npos)
        throw Error("the text has no " + std::string(from));
    return std::string(text).replace(at, from.size(), to);
}

/// A home in which wholeSpec's provider is available. Its program prints its arguments.
class KitHome : public SyntheticHome {
public:
    KitHome() {
        writeProgram("~/.kit/bin/kit", "#!/bin/sh\necho \"$@\"\n");
        write("~/.kit/VERSION", "\n  kit 4.2 \r\nbuild 77\n");
        write("~/.kit/kit.toml", "[a.b]\nedition = 2024\n");
        write("kit.lock");
        write("kit.json", R"({"targets": {"web": 1, "app": 2, "-x": 3}})");
    }

    Discovered discover(std::string_view spec = wholeSpec, const PolicyOptions& options = {}) const {
        Catalog catalog;
        catalog.add(spec, "kit.yaml");
        return discoverProvider(*policy(options), catalog.providers().back(), DiscoveryScope::Facts);
    }
};

/// One provider of `toolchains list --json`.
inline Json listedProvider(const SyntheticHome& home, std::string_view name,
                           std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"toolchains", "list", "--json"});
    const CapturedProcess result = home.cli(options);
    if (result.exitCode != 0)
        throw Error(result.errors);
    for (const Json& provider : Json::parse(result.output))
        if (provider.at("name") == name)
            return provider;
    throw Error("no provider is named " + std::string(name));
}

} // namespace grantscope::test
