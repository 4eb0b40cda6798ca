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

std::vector<std::string> specificationFiles(const Session& session) {
    std::vector<std::string> files = session.options().toolchainSpecs;
    for (std::string& file : files)
        file = session.host().locate(file);
    return files;
}

void setSpecificationLoaded(Session& session, const std::string& file, bool loaded) {
    PolicyOptions options = session.options();
    options.toolchainSpecs = specificationFiles(session);
    const bool known =
        std::erase_if(options.toolchainSpecs, [real = realPath(file)](const std::string& other) {
            return realPath(other) == real;
        }) > 0;
    if (known == loaded)
        return session.reload();
    if (loaded)
        options.toolchainSpecs.push_back(file);
    session.change(
        (loaded ? QObject::tr("load %1") : QObject::tr("unload %1")).arg(displayPath(session.host(), file)),
        std::move(options));
}

Tone toneOf(ProviderStatus status) {
    constexpr std::array tones{Tone::Good, Tone::Muted, Tone::Warning, Tone::Bad};
    return tones.at(static_cast<std::size_t>(status));
}

ProviderTable::ProviderTable(Session& session) : RowTable({tr("Provider"), tr("Status")}), session_(session) {
    connect(&session, &Session::policyChanged, this, &ProviderTable::survey);
    if (session.policy())
        survey();
}

void ProviderTable::survey() {
    job_.start(
        [policy = session_.policy(), files = specificationFiles(session_)](const std::stop_token& /*stop*/) {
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
        });
}

Cell ProviderTable::cell(const ProviderRow& row, int column) const {
    if (column == 0)
        return {.text = displayText(row.name())};
    if (!row.discovered)
        return {
            .text = tr("refused"), .tone = Tone::Bad, .badge = true, .toolTip = displayLines(row.refusal)};
    return {.text = displayText(nameOf(row.discovered->status)),
            .tone = toneOf(row.discovered->status),
            .badge = true,
            .toolTip = displaySentence(row.discovered->message())};
}

} // namespace grantscope
