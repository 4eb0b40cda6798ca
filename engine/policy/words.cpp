#include "engine/policy/words.h"

#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace grantscope {

std::string_view wordsFor(Verdict verdict) {
    return verdict == Verdict::Partial ? "partly admitted" : nameOf(verdict);
}

std::string_view wordsFor(Reason reason) {
    switch (reason) {
    case Reason::Credential:
        return "a credential";
    case Reason::Denied:
        return "denied by a rule";
    case Reason::Secret:
        return "it holds a secret";
    case Reason::Redacted:
        return "a copy without its secrets";
    case Reason::TrustedConfig:
        return "Grantscope's own settings";
    case Reason::Protected:
        return "protected from writes";
    case Reason::Split:
        return "holds a denied file, so takes no new entries";
    case Reason::Restricted:
        return "beyond the restrict file";
    case Reason::Held:
        return "writes wait to be accepted";
    case Reason::Workspace:
        return "in the workspace";
    case Reason::Repository:
        return "in the repository";
    case Reason::Grant:
        return "granted";
    case Reason::Preset:
        return "in a preset";
    case Reason::Toolchain:
        return "part of a toolchain";
    case Reason::Private:
        return "the run has its own";
    case Reason::ReadOnly:
        return "open for reading only";
    case Reason::Ancestor:
        return "only some things inside are admitted";
    case Reason::Unlisted:
        return "nothing grants it";
    case Reason::Asks:
        return "it asks you first";
    case Reason::PrivateAddress:
        return "the name leads to a private address";
    case Reason::Offline:
        return "a run has no direct network";
    }
    return nameOf(reason);
}

std::string_view wordsFor(Reach reach) {
    return reach == Reach::None ? "no access" : reach == Reach::Read ? "read" : "read and write";
}

std::string_view wordsFor(RuleState state) {
    return state == RuleState::Active    ? "in force"
           : state == RuleState::Missing ? "not found here"
                                         : "ignored";
}

std::string rulingWords(Reason reason) {
    if (reason == Reason::Ancestor) // these words hold the verdict already
        return std::string(wordsFor(reason));
    return fmt::format("{} ({})", wordsFor(verdictOf(reason)), wordsFor(reason));
}

std::string outcomeWords(const std::vector<std::string>& outcomes) {
    static const std::map<std::string_view, std::string_view> known{
        {"success", "found"},     {"ENOENT", "not found"},        {"ENOTDIR", "not found"},
        {"EACCES", "refused"},    {"EPERM", "refused"},           {"EROFS", "read-only"},
        {"EINVAL", "not a link"}, {"EEXIST", "already there"},    {"EISDIR", "a folder"},
        {"ELOOP", "a link"},      {"ENOTEMPTY", "a full folder"}, {"ENODATA", "no such attribute"}};
    std::vector<std::string> phrases;
    for (const std::string& outcome : outcomes) {
        const std::string_view name = std::string_view(outcome).substr(outcome.starts_with("-1 ") ? 3 : 0);
        const auto found = known.find(name);
        std::string phrase =
            found != known.end() ? std::string(found->second) : fmt::format("failed with {}", name);
        if (std::ranges::find(phrases, phrase) == phrases.end())
            phrases.push_back(std::move(phrase));
    }
    return joinText(phrases, ", ");
}

} // namespace grantscope
