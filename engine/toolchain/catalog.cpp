#include "engine/toolchain/catalog.h"

#include "engine/base/paths.h"
#include "engine/base/resources.h"
#include "engine/policy/rules/rule.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <set>
#include <sys/utsname.h>

namespace grantscope {
namespace {

std::string_view claimNoun(NameClaim::Kind kind) {
    switch (kind) {
    case NameClaim::Kind::Provider:
        return "provider";
    case NameClaim::Kind::Tool:
        return "tool";
    case NameClaim::Kind::Mount:
        return "mount";
    }
    return {};
}

} // namespace

Catalog::Catalog() {
    for (const std::string& name : builtInProviderNames())
        add(builtInSpecificationText(name), std::string(builtInSource));
}

const Catalog::Holder* Catalog::findRival(const Holders& holders, const NameClaim& claim) {
    if (const auto same = holders.find({claim.kind, claim.name}); same != holders.end())
        return &same->second;
    if (claim.kind != NameClaim::Kind::Mount)
        return nullptr;
    // One mount cannot lie inside another either.
    for (std::string above = parentPath('/' + claim.name); above != "/"; above = parentPath(above))
        if (const auto outer = holders.find({claim.kind, above.substr(1)}); outer != holders.end())
            return &outer->second;
    const auto inner = holders.lower_bound({claim.kind, claim.name + '/'});
    const bool inside = inner != holders.end() && inner->first.first == claim.kind &&
                        isWithin(inner->first.second, claim.name);
    return inside ? &inner->second : nullptr;
}

Specification Catalog::check(std::string_view text, const std::string& source) const {
    Specification specification = parseSpecification(text, source);
    Holders own;
    std::set<std::pair<int, int>> reported; // an alias repeats its anchor's place
    for (const NameClaim& claim : specification.claims) {
        const Holder* earlier = findRival(holders_, claim);
        const Holder* rival = earlier != nullptr ? earlier : findRival(own, claim);
        if (rival == nullptr) {
            own.emplace(std::pair(claim.kind, claim.name), Holder{claim, source});
            continue;
        }
        if (specification.problems.size() >= specProblemLimit ||
            !reported.emplace(claim.line, claim.column).second)
            continue;
        const auto describe = [](const NameClaim& side) {
            const std::string named = fmt::format("{} \"{}\"", claimNoun(side.kind), side.name);
            return side.kind == NameClaim::Kind::Provider
                       ? named
                       : fmt::format("{} of provider \"{}\"", named, side.provider);
        };
        const std::string where = earlier == nullptr ? fmt::format("line {} of this file", rival->claim.line)
                                  : rival->source == builtInSource
                                      ? "built-in"
                                      : fmt::format("{}:{}", rival->source, rival->claim.line);
        specification.problems.push_back(
            {claim.line, claim.column,
             fmt::format("{} collides with {} ({})", describe(claim), describe(rival->claim), where)});
    }
    sortProblems(specification.problems);
    return specification;
}

void Catalog::add(std::string_view text, const std::string& source) {
    Specification specification = check(text, source);
    if (!specification.problems.empty())
        throw InputError(source, std::move(specification.problems));
    for (const NameClaim& claim : specification.claims)
        holders_.emplace(std::pair(claim.kind, claim.name), Holder{claim, source});
    providers_.insert(providers_.end(), specification.providers.begin(), specification.providers.end());
}

std::string readSpecificationFile(const std::string& file) {
    return readFile(file, YamlDocument::sizeLimit);
}

Catalog loadCatalog(const Machine& machine, const std::vector<std::string>& files) {
    Catalog catalog;
    for (const std::string& name : files) {
        const std::string file = machine.locate(name);
        catalog.add(readSpecificationFile(file), file);
    }
    return catalog;
}

std::vector<std::string> builtInProviderNames() {
    return {"go", "rust", "npm", "yarn", "taskfile"};
}

std::string builtInSpecificationText(std::string_view provider) {
    std::string text(resource(fmt::format("toolchains/{}.yaml", provider)));
    // The format has no placeholder for the processor, which is part of a rustup toolchain's name.
    if (utsname system{}; uname(&system) == 0)
        RE2::GlobalReplace(&text, "stable-x86_64-",
                           fmt::format("stable-{}-", std::string_view(system.machine)));
    return text;
}

} // namespace grantscope
