#include "engine/sandbox/launcher/gate_rules.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <cctype>

namespace grantscope {
namespace {

std::string foldedPath(std::string path) {
    for (char& letter : path)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return path;
}

bool liesInAny(const std::set<std::string>& folded, const std::string& path) {
    for (std::string above = foldedPath(path); above != "/"; above = parentPath(above))
        if (folded.contains(above))
            return true;
    return false;
}

} // namespace

GateRules::GateRules(const GatePlan& plan) : roots_(plan.roots), wary_(plan.wary.begin(), plan.wary.end()) {
    for (const std::string& path : plan.closed)
        closed_.insert(foldedPath(path));
    for (const std::string& path : plan.frozen)
        frozen_.insert(foldedPath(path));
    // Renaming a directory would take what lies in it out from under its rule.
    for (const std::vector<std::string>* paths : {&plan.closed, &plan.frozen, &plan.pinned})
        for (const std::string& path : *paths)
            for (std::string above = foldedPath(path); pinned_.insert(above).second;)
                above = parentPath(above);
    for (const std::string& directory : wary_)
        for (const DirectoryEntry& entry : tryListDirectory(directory).value_or(DirectoryEntries()))
            known_.insert(joinPath(directory, entry.name));
}

bool GateRules::isClosedByName(const std::string& path) const {
    return liesInAny(closed_, path);
}

bool GateRules::isStranger(const std::string& path) const {
    for (std::string above = path; !wary_.empty() && above != "/"; above = parentPath(above))
        if (wary_.contains(parentPath(above)) && !known_.contains(above))
            return true;
    return false;
}

bool GateRules::mayRead(const std::string& path) const {
    return std::ranges::any_of(roots_, [&path](const std::string& root) { return isWithin(path, root); }) &&
           !isClosedByName(path) && !isStranger(path);
}

bool GateRules::mayWrite(const std::string& path) const {
    return mayRead(path) && !liesInAny(frozen_, path);
}

bool GateRules::mayChangeEntry(const std::string& path) const {
    return mayWrite(parentPath(path)) && !pinned_.contains(foldedPath(path)) &&
           (!isStranger(path) || fileKind(path) == FileKind::Absent);
}

void GateRules::noteMadeByRun(const std::string& path) {
    if (wary_.contains(parentPath(path)))
        known_.insert(path);
}

} // namespace grantscope
