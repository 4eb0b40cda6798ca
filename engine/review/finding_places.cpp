#include "engine/review/finding_places.h"

#include <algorithm>

namespace grantscope {

FindingPlaces::FindingPlaces(const Policy& policy)
    : policy_(policy), lines_(policy.machine(), policy.inputs().workspace) {
    for (const Rule& rule : policy.rules())
        rules_.emplace(std::pair<std::string_view, std::string_view>(rule.source, rule.path), &rule);
}

Place FindingPlaces::inPolicyFile(const Finding& finding) {
    const std::optional<LayerEntry>& entry = finding.removal;
    if (entry && entry->namesHost())
        return lines_.placeOfEntry(finding.source, entry->list, entry->path);
    if (finding.check == "missing-specification")
        return lines_.placeOfKey(finding.source, "toolchain_specs");
    // One path may stand in several lists. A secret is opened by a grant, and never by a denial.
    const auto [first, last] =
        rules_.equal_range({finding.source, finding.rule.empty() ? finding.path : finding.rule});
    const auto fit = [&entry](const auto& known) {
        const Rule& rule = *known.second;
        const RootList list = rule.denies()                  ? RootList::Deny
                              : rule.kind == RuleKind::Write ? RootList::Write
                                                             : RootList::Read;
        return std::tuple(entry && entry->list == list, list == RootList::Write, list == RootList::Read);
    };
    if (first != last)
        return lines_.placeOf(*std::ranges::max_element(first, last, {}, fit)->second);
    // What Harn grants besides paths has no rule, and its finding names the key.
    for (const std::string_view key : {"ssh_agent_socket", "allow_tcp_loopback", "unix_socket_roots"})
        if (finding.message.find(key) != std::string::npos)
            return lines_.placeOfKey(finding.source, key);
    return {finding.source};
}

Place FindingPlaces::inSettings(const Finding& finding) {
    if (finding.source.starts_with('/') && targetKind(finding.source) != FileKind::Directory)
        return finding.line > 0 ? Place{finding.source, finding.line} : inPolicyFile(finding);
    const PolicyInputs& inputs = policy_.inputs();
    const auto preset = std::ranges::find(inputs.presets, finding.source, &Preset::name);
    if (preset != inputs.presets.end() && !preset->file.empty())
        return lines_.placeInPreset(preset->file, finding.rule.empty() ? finding.path : finding.rule);
    if (finding.secret)
        return {finding.path, finding.secret->line};
    // The last layer that names presets chooses them. If none does, the first could have.
    const Layer* chooser = nullptr;
    for (const Layer& layer : inputs.layers)
        if (layer.source.starts_with('/') && (chooser == nullptr || layer.presets))
            chooser = &layer;
    if (chooser == nullptr || finding.gap || finding.source == commandLineSource ||
        finding.identity.sandbox != ownSandboxName)
        return {finding.path.starts_with('/') ? finding.path : inputs.workspace};
    return preset != inputs.presets.end() ? lines_.placeOfKey(chooser->source, "presets")
                                          : Place{chooser->source};
}

Place FindingPlaces::of(const Finding& finding) {
    Place place = inSettings(finding);
    place.line = std::max(place.line, 1);
    return place;
}

} // namespace grantscope
