#include "engine/review/snapshot/snapshot_standing.h"

#include "engine/base/text.h"
#include "engine/review/snapshot/snapshot_diff.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace grantscope {
namespace {

Attention attentionOfVerdict(const SnapshotVerdict& verdict) {
    if (verdict.openness <= Openness::Hidden)
        return Attention::Clear;
    if (verdict.certainty == Certainty::MayHold)
        return Attention::Possible;
    return verdict.openness == Openness::Exposed   ? Attention::Exposed
           : verdict.openness == Openness::Unknown ? Attention::Unknown
                                                   : Attention::Warning;
}

Attention attentionOfFinding(const SnapshotFinding& finding) {
    if (finding.isUnknown())
        return Attention::Unknown;
    if (finding.severity == Severity::Error)
        return finding.isOfSecret() ? Attention::Exposed : Attention::Error;
    return finding.severity == Severity::Warning ? Attention::Warning : Attention::Clear;
}

// A secret has a verdict and a finding, and counts once. Should a file's two disagree, the graver counts.
void addAttentionItems(const SnapshotSandbox& sandbox, std::time_t now, std::vector<AttentionItem>& items) {
    const auto add = [&](Attention attention, const SnapshotVerdict* verdict,
                         const SnapshotFinding* finding) {
        if (attention < Attention::Accepted && finding != nullptr && finding->isAcceptedAt(now))
            attention = Attention::Accepted;
        if (attention != Attention::Clear)
            items.push_back({attention, &sandbox, verdict, finding});
    };
    if (!sandbox.error.empty())
        add(Attention::Unknown, nullptr, nullptr);
    std::map<std::string_view, const SnapshotFinding*> ofSecrets;
    for (const SnapshotFinding& finding : sandbox.findings)
        if (!finding.isOfSecret() || !ofSecrets.emplace(finding.path, &finding).second)
            add(attentionOfFinding(finding), nullptr, &finding);
    for (const SnapshotVerdict& verdict : sandbox.verdicts) {
        if (const auto found = ofSecrets.extract(verdict.path))
            add(std::min(attentionOfVerdict(verdict), attentionOfFinding(*found.mapped())), &verdict,
                found.mapped());
        else
            add(attentionOfVerdict(verdict), &verdict, nullptr);
    }
    for (const auto& [path, finding] : ofSecrets)
        add(attentionOfFinding(*finding), nullptr, finding);
}

std::string countedAttention(Attention attention, std::size_t count) {
    return attention == Attention::Error || attention == Attention::Warning
               ? counted(count, nameOf(attention))
               : fmt::format("{} {}", count, nameOf(attention));
}

} // namespace

std::string_view nameOf(Attention attention) {
    switch (attention) {
    case Attention::Exposed:
        return "exposed";
    case Attention::Error:
        return "error";
    case Attention::Unknown:
        return "unknown";
    case Attention::Warning:
        return "warning";
    case Attention::Accepted:
        return "accepted";
    case Attention::Possible:
        return "possible";
    case Attention::Clear:
        break;
    }
    return "clear";
}

std::string AttentionItem::path() const {
    return verdict != nullptr ? verdict->path : finding != nullptr ? finding->path : sandbox->title;
}

std::string AttentionItem::what() const {
    return verdict != nullptr   ? secretWords(*verdict)
           : finding != nullptr ? checkWords(finding->check)
                                : "could not be examined";
}

std::string AttentionItem::explanation() const {
    if (finding == nullptr && verdict == nullptr)
        return sandbox->error;
    if (finding == nullptr)
        return verdict->openness == Openness::Asks ? "The agent reads it if its user agrees."
               : verdict->openness == Openness::Unknown
                   ? "Only a new measurement can tell whether it is readable."
                   : "The sandbox can read it.";
    if (!finding->acceptance)
        return finding->message;
    const SnapshotAcceptance& acceptance = *finding->acceptance;
    return fmt::format("{}{} until {}: {}{} {}",
                       attention == Attention::Accepted ? "Accepted" : "It was accepted",
                       acceptance.by.empty() ? "" : " by " + acceptance.by, acceptance.until,
                       acceptance.reason, acceptance.reason.ends_with('.') ? "" : ".", finding->message);
}

std::vector<AttentionItem> attentionItemsOf(const MachineSnapshot& snapshot, std::time_t now) {
    std::vector<AttentionItem> items;
    for (const SnapshotSandbox& sandbox : snapshot.sandboxes)
        addAttentionItems(sandbox, now, items);
    std::ranges::stable_sort(items, {}, &AttentionItem::attention);
    return items;
}

Attention AttentionTally::gravest() const {
    return static_cast<Attention>(std::ranges::find_if(counts, [](std::size_t count) { return count > 0; }) -
                                  counts.begin());
}

std::string AttentionTally::brief() const {
    const Attention attention = gravest();
    return attention == Attention::Clear ? std::string(nameOf(attention))
                                         : countedAttention(attention, of(attention));
}

std::string AttentionTally::whole() const {
    std::vector<std::string> parts;
    for (std::size_t kind = 0; kind < counts.size(); ++kind)
        if (counts[kind] > 0)
            parts.push_back(countedAttention(static_cast<Attention>(kind), counts[kind]));
    return parts.empty() ? brief() : joinText(parts, ", ");
}

void AttentionTally::add(const AttentionTally& other) {
    std::ranges::transform(counts, other.counts, counts.begin(), std::plus());
}

AttentionTally tallyOf(const SnapshotSandbox& sandbox, std::time_t now) {
    std::vector<AttentionItem> items;
    addAttentionItems(sandbox, now, items);
    AttentionTally tally;
    for (const AttentionItem& item : items)
        ++tally.counts.at(static_cast<std::size_t>(item.attention));
    return tally;
}

AttentionTally tallyOf(const MachineSnapshot& snapshot, std::time_t now) {
    AttentionTally tally;
    for (const SnapshotSandbox& sandbox : snapshot.sandboxes)
        tally.add(tallyOf(sandbox, now));
    return tally;
}

} // namespace grantscope
