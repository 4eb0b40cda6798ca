#pragma once

#include "engine/base/machine.h"
#include "engine/toolchain/yaml_document.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

// A toolchain specification, as read. docs/specifications.md describes the format.
namespace grantscope {

constexpr std::size_t specListLimit = 128;
constexpr std::size_t specNameLimit = 128;
constexpr std::size_t specDescriptionLimit = 512;
constexpr std::size_t specScalarLimit = 256; ///< of a fact or an enum value
constexpr std::size_t specProblemLimit = 1000;

struct ProjectMarkers {
    std::vector<std::string> all;
    std::vector<std::string> any;
    std::vector<std::string> none;
    std::vector<std::string> refuseIfAll;
};

struct RootCandidate {
    enum class Kind { EnvDir, HomeDir, PathProgram };

    Kind kind = Kind::EnvDir;
    std::string subject; ///< the variable, path or program
    std::size_t ancestors = 0;
};

struct RootRequirement {
    enum class Kind { File, Directory, Executable };

    Kind kind = Kind::File;
    std::string path;
};

struct RootSpec {
    std::string name;
    std::string mount;
    std::vector<RootCandidate> candidates;
    std::vector<RootRequirement> requirements;

    /// `/toolchain/<mount>`
    std::string mountPoint() const;
};

struct FactSpec {
    enum class Kind { Literal, FirstLine, TomlField, Regex };

    std::string key;
    bool exposed = false;
    Kind kind = Kind::Literal;
    std::string value;
    std::string root;
    std::string path;
    std::string section;
    std::string field;
    std::string pattern;
};

struct ValueSpec {
    enum class Kind { JsonMapKeys, TaskfileTasks };

    std::string name;
    Kind kind = Kind::JsonMapKeys;
    std::vector<std::string> files; ///< the first that exists is read
    std::string pointer;
};

struct Parameter {
    enum class Kind { String, Boolean, StringList, Path, PathList, Enum };

    std::string name;
    std::optional<Kind> kind; ///< nothing only in a specification that has problems
    bool required = false;
    std::string description;
    std::vector<std::string> fallback; ///< the default: one item, or a list's
    std::string values;
    std::size_t minItems = 0;
    std::size_t maxItems = specListLimit;

    bool isList() const { return kind == Kind::StringList || kind == Kind::PathList; }
    bool isPath() const { return kind == Kind::Path || kind == Kind::PathList; }
    std::string kindName() const;
};

struct Segment {
    enum class Kind { Arg, Option, Flag, Each, Rest, Item, Value, Literal };

    Kind kind = Kind::Literal;
    std::string text;    ///< a literal, the name of an option or flag, or a separator
    std::string subject; ///< a parameter or value source
};

struct CommandSpec {
    std::vector<Segment> argv;
    std::string forEach;
};

struct Tool {
    std::string name;
    std::string description;
    std::string role; ///< as shown, so `fmt_check`; empty for none
    std::vector<Parameter> parameters;
    std::vector<CommandSpec> commands;
    std::vector<std::string> writes;
    bool workspaceWrites = false;
    bool emptyStdout = false;
    int line = 0;
};

struct Provider {
    std::string name;
    std::string description;
    ProjectMarkers markers;
    std::vector<RootSpec> roots;
    std::vector<std::string> programs;
    Environment environment; ///< with its placeholders
    std::vector<FactSpec> facts;
    std::vector<ValueSpec> values;
    std::vector<Tool> tools;

    std::string source; ///< its file, or builtInSource
    std::string sha256; ///< of that file
    int line = 0;
};

using ProviderPtr = std::shared_ptr<const Provider>;

/// A name that nothing else in any loaded specification may have.
struct NameClaim {
    enum class Kind { Provider, Tool, Mount };

    Kind kind = Kind::Provider;
    std::string name;
    std::string provider;
    int line = 0;
    int column = 0;
};

/// A command runs a program that is not declared, though one of nearly that name is. Either may be the typo.
struct ProgramMismatch {
    std::string used;
    std::string declared;
    Problem atUse;         ///< it is among the problems
    Problem atDeclaration; ///< it would stand there instead
};

struct Specification {
    std::string source;
    std::vector<ProviderPtr> providers; ///< as much as could be read; use them only if there is no problem
    std::vector<NameClaim> claims;
    std::vector<Problem> problems; ///< in the order of the text
    std::vector<Problem> warnings; ///< it is valid, but may not do what was meant
    std::vector<ProgramMismatch> mismatches;
};

/// Moves the problem of each mismatch to the spelling that names no program on this machine. Where that does
/// not tell them apart, both are marked.
void blameMisspeltPrograms(Specification& specification, const Machine& machine);

/// Reads any bytes and throws nothing. Collisions are left to Catalog.
Specification parseSpecification(std::string_view text, const std::string& source);

/// Why a marker, required file or path argument is not a plain relative path, if it is not.
std::optional<std::string> relativePathProblem(std::string_view path);

/// Why text is not one line of 1 to `limit` bytes, if it is not.
std::optional<std::string> singleLineProblem(std::string_view text, std::size_t limit);

/// Replaces `{workspace}` and `{mount:<root>}`. Throws for any other brace.
std::string expandPlaceholders(std::string_view value, std::string_view workspace,
                               const std::vector<RootSpec>& roots);

/// The element with that `name`, or null.
template <class Named>
const Named* findNamed(const std::vector<Named>& all, std::string_view name) {
    for (const Named& each : all)
        if (each.name == name)
            return &each;
    return nullptr;
}

template <class Named>
std::vector<std::string> namesIn(const std::vector<Named>& all) {
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const Named& each : all)
        names.emplace_back(each.name);
    return names;
}

} // namespace grantscope
