#include "engine/review/caution.h"

#include "engine/review/advice/shell_places.h"

#include <algorithm>
#include <array>

namespace grantscope {
namespace {

struct CautionText {
    Caution caution;
    std::string_view name;
    std::string words;
};

const CautionText& textOf(Caution caution) {
    static const std::array<CautionText, 14> texts{{
        {Caution::None, "", ""},
        {Caution::Secret, "secret", "it holds what looks like a secret"},
        {Caution::Home, "home", "it opens every tool's files, or all of home"},
        {Caution::WriteOutsideCache, "write-outside-cache", "it lets runs write outside a cache"},
        {Caution::Token, "token", "it looks like a token"},
        {Caution::Host, "host", "a host is a way out for whatever a run can read"},
        {Caution::Outside, "socket-or-device", "it lets runs use a server or a device outside the sandbox"},
        {Caution::Unexamined, "unexamined", "it is too large to have been searched for secrets"},
        {Caution::Executed, "executed", "it would " + std::string(changesTheShell)},
        {Caution::Futile, "futile", "no grant would admit it here"},
        {Caution::Credential, "credential", "it is a credential, which no grant admits"},
        {Caution::Denied, "denied", "a rule denies it"},
        {Caution::Protected, "protected", "it is protected from writes"},
        {Caution::Restricted, "restricted", "it is beyond the restrict file"},
    }};
    const auto* found = std::ranges::find(texts, caution, &CautionText::caution);
    return found != texts.end() ? *found : texts.front();
}

} // namespace

std::string_view nameOf(Caution caution) {
    return textOf(caution).name;
}

std::string_view wordsFor(Caution caution) {
    return textOf(caution).words;
}

} // namespace grantscope
