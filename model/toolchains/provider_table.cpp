#include "model/toolchains/provider_table.h"

#include "engine/base/paths.h"
#include "model/common/text.h"

namespace grantscope {

std::string ProviderRow::name() const {
    return discovered ? discovered->provider->name : baseName(file);
}

SoundCatalog loadWhatIsSound(const std::vector<std::string>& files) {
    SoundCatalog loaded;
    for (const std::string& file : files) {
        try {
            loaded.catalog.add(readSpecificationFile(file), file);
        } catch (const Error& error) {
            loaded.refused.push_back({.file = file, .refusal = error.what()});
        }
    }
    return loaded;
}

Tone toneOf(ProviderStatus status) {
    switch (status) {
    case ProviderStatus::Available:
        return Tone::Good;
    case ProviderStatus::Inactive:
        return Tone::Muted;
    case ProviderStatus::Unavailable:
        return Tone::Warning;
    case ProviderStatus::Conflict:
        return Tone::Bad;
    }
    return {};
}

ProviderTable::ProviderTable(Session& session) : RowTable({tr("Provider"), tr("Status")}), session_(session) {
    connect(&session, &Session::policyChanged, this, &ProviderTable::survey);
    if (session.policy())
        survey();
}

void ProviderTable::survey() {
    job_.start(
        [policy = session_.policy(), files = session_.specifications()](const std::stop_token& /*stop*/) {
            SoundCatalog loaded = loadWhatIsSound(files);
            std::vector<ProviderRow> found;
            for (Discovered& each : discoverProviders(*policy, loaded.catalog, DiscoveryScope::Tools)) {
                std::string file = each.provider->source == builtInSource ? "" : each.provider->source;
                found.push_back({std::move(each), std::move(file)});
            }
            found.insert(found.end(), loaded.refused.begin(), loaded.refused.end());
            return found;
        },
        [this](std::vector<ProviderRow> found) {
            updateRows(std::move(found), &ProviderRow::name);
            emit surveyed();
        },
        session_.asProblem());
}

Cell ProviderTable::cell(const ProviderRow& row, int column) const {
    if (column == 0)
        return {.text = displayText(row.name())};
    if (!row.discovered)
        return {
            .text = tr("refused"), .tone = Tone::Bad, .badge = true, .toolTip = displayLines(row.refusal)};
    return {.text = displayText(wordsFor(row.discovered->status)),
            .tone = toneOf(row.discovered->status),
            .badge = true,
            .toolTip = displaySentence(row.discovered->message())};
}

} // namespace grantscope
