#include "engine/review/policy_digest.h"

#include "engine/base/text.h"
#include "engine/policy/hosts/host_explanation.h"
#include "engine/secrets/credentials.h"

#include <array>
#include <fmt/format.h>
#include <sha2.h>

namespace grantscope {
namespace {

std::string digestOfLines(const std::set<std::string>& lines) {
    const std::string text = joinText({lines.begin(), lines.end()}, std::string_view("\0", 1));
    std::array<char, SHA256_DIGEST_STRING_LENGTH> hex{};
    return std::string("sha256:") +
           SHA256Data(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), hex.data());
}

} // namespace

LabelledValues termsWithHosts(const Inspected& subject) {
    LabelledValues terms = subject.describe().terms;
    if (const std::string hosts = summaryOfHosts(subject.view()->hosts()); !hosts.empty())
        terms.emplace_back("Can send what it reads to", hosts);
    return terms;
}

std::string digestOf(const Inspected& subject) {
    const PolicyViewPtr policy = subject.view();
    const std::optional<std::string>& workspace = policy->workspace();
    std::set<std::string> lines;
    for (const Rule& rule : policy->rules())
        if (rule.inForce() && rule.kind != RuleKind::Remark && rule.reason != Reason::Credential &&
            rule.reason != Reason::Secret)
            lines.insert(fmt::format("{} {}", nameOf(rule.kind),
                                     workspace && isWithin(rule.path, *workspace)
                                         ? rebasePath(rule.path, *workspace, "workspace")
                                         : policy->machine().abbreviate(rule.path)));
    // The denylist counts as it is written, since variables such as XAUTHORITY move its places at each login.
    if (!subject.otherSettings())
        for (const Credential& credential : credentialDenylist())
            lines.insert("credential " + credential.path);
    for (const auto& [label, value] : termsWithHosts(subject))
        lines.insert(fmt::format("{}: {}", label, value));
    return digestOfLines(lines);
}

std::string digestOfFiles(const Inspected& subject) {
    const std::vector<std::string> settings = subject.settingsAsWritten();
    return digestOfLines({settings.begin(), settings.end()});
}

} // namespace grantscope
