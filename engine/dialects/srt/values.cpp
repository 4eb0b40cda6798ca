#include "engine/dialects/srt/values.h"

#include "engine/dialects/reading/glob.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

bool isRuntimeDomain(const std::string& pattern, bool mayBeAll) {
    static const RE2 domain(
        R"((?:localhost|\[[0-9A-Fa-f:.]+\]|\*(?:\.[^.:/]+){2,}|[^.*:/][^*:/]*\.[^*:/]*[^.*:/])(?::\d+)?)");
    static const RE2 all(R"(\*(?::\d+)?)");
    return RE2::FullMatch(pattern, domain) || (mayBeAll && RE2::FullMatch(pattern, all));
}

class RuntimeValueChecker {
public:
    RuntimeValueChecker(Reading& reading, const Setting& root) : reading_(reading), root_(root) {}

    void checkDefaults() {
        for (const char* key : {"default", "network.default", "filesystem.default"})
            if (const Setting* given = root_.find(key);
                given != nullptr && given->text != "deny" && (key[0] != 'f' || given->text != "allow"))
                refuse(*given, fmt::format(R"(On Linux {} can only be "deny"{}.)", key,
                                           key[0] == 'f' ? R"( or "allow")" : ""));
    }

    void checkHosts() {
        for (const char* list : {"allowedDomains", "deniedDomains"})
            for (const Setting& entry : root_.itemsAt(fmt::format("network.{}", list)))
                if (!isRuntimeDomain(entry.text, list[0] == 'd'))
                    refuseHost(list, entry);
        for (const std::string_view list :
             {"allowRead", "allowWrite", "askRead", "askWrite", "denyRead", "denyWrite"})
            for (const Setting& host : hostsOfRequestRules(root_.itemsAt(fmt::format("network.{}", list))))
                if (!isRuntimeDomain(host.text, false) &&
                    (list.starts_with("allow") || host.text.find('*') == std::string::npos))
                    refuseHost(fmt::format("network.{}", list), host);
    }

    void checkPaths() {
        for (const char* list : {"denyRead", "denyWrite", "allowRead", "allowWrite"})
            for (const Setting& entry : root_.itemsAt(fmt::format("filesystem.{}", list))) {
                const Setting* name = entry.member("path");
                const bool isLiteral =
                    name != nullptr && entry.isTrue("literal") && entry.children.size() == 2;
                const Setting& path = isLiteral ? *name : entry;
                if (path.type != Setting::Type::Text)
                    refuse(entry,
                           fmt::format(R"({} holds paths, or {{"path": "…", "literal": true}}.)", list));
                else if (path.text.empty())
                    refuse(entry, fmt::format("{} cannot hold an empty path.", list));
                else if (list[0] == 'd' && !isLiteral)
                    checkDenialPattern(list, entry);
            }
    }

    void checkCredentials() {
        constexpr std::array<std::string_view, 5> known{"files", "envVars", "allowPlaintextInject",
                                                        "awsPairs", "sigv4"};
        for (const Setting& member : root_.itemsAt("credentials"))
            if (std::ranges::count(known, member.key) == 0)
                refuse(member, fmt::format("credentials has no key {}.", quotedSetting(member.key)));
        for (const Setting& entry : root_.itemsAt("credentials.files")) {
            const std::string_view mode = entry.textAt("mode");
            if (entry.textAt("path").empty() || (mode != "deny" && mode != "mask"))
                refuse(entry,
                       R"(An entry of credentials.files needs a "path", and a "mode" of "deny" or "mask".)");
            else if (mode == "deny")
                checkDenialPattern("credentials.files", *entry.member("path"));
            else if (entry.textAt("path").ends_with('/'))
                refuse(entry, R"(Only a single file can be masked; use the mode "deny".)");
            else if (root_.find("network.tlsTerminate") == nullptr &&
                     !root_.isTrue("credentials.allowPlaintextInject"))
                refuse(*entry.member("mode"), R"(The mode "mask" needs network.tlsTerminate.)");
            if (const Setting* extract = entry.member("extract");
                extract != nullptr && RE2(extract->text, RE2::Quiet).NumberOfCapturingGroups() == 0)
                refuse(*extract,
                       "extract needs a group in round brackets, which captures the value to mask.");
        }
    }

private:
    void refuse(const Setting& setting, std::string_view message) {
        reading_.flag(Flaw::Kind::DoesNotStart, setting.place, message);
    }

    void refuseHost(std::string_view list, const Setting& entry) {
        refuse(entry, fmt::format("{} cannot hold {}; write a host such as example.com, *.example.com or "
                                  "example.com:443.",
                                  list, quotedSetting(entry.text)));
    }

    void checkDenialPattern(std::string_view list, const Setting& entry) {
        const std::string& path = entry.text;
        if (path.ends_with('/') && hasGlobCharacter(path) && (path[0] == '/' || path[0] == '~') &&
            !root_.isTrue("filesystem.disabled"))
            refuse(entry, fmt::format("A pattern in {} cannot end in a slash; write {}.", list,
                                      quotedSetting(path.substr(0, path.find_last_not_of('/') + 1))));
    }

    Reading& reading_;
    const Setting& root_;
};

} // namespace

std::vector<Setting> hostsOfRequestRules(const std::vector<Setting>& rules) {
    std::vector<Setting> hosts;
    for (const Setting& rule : rules) {
        const Setting& named = rule.member("path") != nullptr ? *rule.member("path") : rule;
        for (Setting host : named.type == Setting::Type::List ? named.children : std::vector{named}) {
            host.text.erase(std::min(host.text.find('/'), host.text.size()));
            hosts.push_back(std::move(host));
        }
    }
    return hosts;
}

void checkRuntimeValues(Reading& reading, const Setting& root) {
    RuntimeValueChecker checker(reading, root);
    checker.checkDefaults();
    checker.checkHosts();
    checker.checkPaths();
    checker.checkCredentials();
}

} // namespace grantscope
