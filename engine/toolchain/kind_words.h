#pragma once

#include "engine/toolchain/specification.h"

#include <algorithm>
#include <array>

// The word that a specification writes for each kind.
namespace grantscope {

template <class Kind>
struct KindWord {
    Kind kind;
    std::string_view word;
};

inline constexpr auto candidateKinds = std::to_array<KindWord<RootCandidate::Kind>>({
    {RootCandidate::Kind::EnvDir, "env-dir"},
    {RootCandidate::Kind::HomeDir, "home-dir"},
    {RootCandidate::Kind::PathProgram, "path-program"},
});

inline constexpr auto requirementKinds = std::to_array<KindWord<RootRequirement::Kind>>({
    {RootRequirement::Kind::File, "file"},
    {RootRequirement::Kind::Directory, "directory"},
    {RootRequirement::Kind::Executable, "executable"},
});

inline constexpr auto factKinds = std::to_array<KindWord<FactSpec::Kind>>({
    {FactSpec::Kind::Literal, "literal"},
    {FactSpec::Kind::FirstLine, "first-line"},
    {FactSpec::Kind::TomlField, "toml-field"},
    {FactSpec::Kind::Regex, "regex"},
});

inline constexpr auto valueKinds = std::to_array<KindWord<ValueSpec::Kind>>({
    {ValueSpec::Kind::JsonMapKeys, "json-map-keys"},
    {ValueSpec::Kind::TaskfileTasks, "taskfile-tasks"},
});

inline constexpr auto parameterKinds = std::to_array<KindWord<Parameter::Kind>>({
    {Parameter::Kind::String, "string"},
    {Parameter::Kind::Boolean, "boolean"},
    {Parameter::Kind::StringList, "string-list"},
    {Parameter::Kind::Path, "workspace-path"},
    {Parameter::Kind::PathList, "workspace-path-list"},
    {Parameter::Kind::Enum, "enum"},
});

inline constexpr auto segmentKinds = std::to_array<KindWord<Segment::Kind>>({
    {Segment::Kind::Arg, "arg"},
    {Segment::Kind::Option, "option"},
    {Segment::Kind::Flag, "flag"},
    {Segment::Kind::Each, "each"},
    {Segment::Kind::Rest, "rest"},
    {Segment::Kind::Item, "item"},
    {Segment::Kind::Value, "value"},
});

template <class Kind, std::size_t Count>
std::vector<std::string> wordsIn(const std::array<KindWord<Kind>, Count>& table) {
    std::vector<std::string> words(Count);
    std::ranges::transform(table, words.begin(), &KindWord<Kind>::word);
    return words;
}

template <class Kind, std::size_t Count>
std::optional<Kind> kindNamed(const std::array<KindWord<Kind>, Count>& table, std::string_view word) {
    const auto found = std::ranges::find(table, word, &KindWord<Kind>::word);
    return found == table.end() ? std::nullopt : std::optional(found->kind);
}

} // namespace grantscope
