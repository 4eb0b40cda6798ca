#pragma once

#include "engine/toolchain/discovery.h"
#include "model/common/row_table.h"
#include "model/session.h"

namespace grantscope {

/// A provider, or a specification file that was refused.
struct ProviderRow {
    std::optional<Discovered> discovered;
    std::string file; ///< empty for a built-in provider
    std::string refusal;

    std::string name() const;
};

struct SoundCatalog {
    Catalog catalog;
    std::vector<ProviderRow> refused;
};

/// A window goes on without a bad file, so that the file can be mended in it.
SoundCatalog loadWhatIsSound(const std::vector<std::string>& files);

Tone toneOf(ProviderStatus status);

/// Every provider, discovered anew in the background whenever the policy changes.
class ProviderTable : public RowTable<ProviderRow> {
    Q_OBJECT

public:
    explicit ProviderTable(Session& session);

signals:
    void surveyed();

protected:
    Cell cell(const ProviderRow& row, int column) const override;

private:
    void survey();

    Session& session_;
    Job job_;
};

} // namespace grantscope
