#include "engine/secrets/inventory.h"

#include "engine/secrets/credentials.h"
#include "engine/secrets/secret_names.h"
#include "engine/secrets/secret_search.h"
#include "engine/secrets/store_search.h"

#include <fmt/format.h>

namespace grantscope {

std::string_view nameOf(Certainty certainty) {
    return certainty == Certainty::Holds ? "holds" : "may-hold";
}

std::string_view wordsFor(Certainty certainty) {
    return certainty == Certainty::Holds ? "holds a secret" : "may hold one";
}

std::string Secret::what() const {
    return line == 0 ? holds : fmt::format("{}, on line {}", holds, line);
}

std::string SecretGap::sentence(const Machine& machine) const {
    return fmt::format("{} could not be examined: {}.", machine.abbreviate(path), why());
}

Inventory takeInventory(const Machine& machine, const InventoryScope& scope, const WalkProgress& progress) {
    SecretLedger ledger(progress);
    searchStores(machine, ledger);
    searchFiles(machine, scope, UnwantedLinks::Follow, ledger);
    return ledger.finish();
}

void prepareForInventory() {
    credentialDenylist();
    suspicionOfName("settings.xml");
    holdsPackages("src");
    holdsTestData("src");
    secretInText("<password>${A}</password>");
}

Inventory takeInventoryOfFiles(const Machine& machine, const InventoryScope& scope) {
    SecretLedger ledger({});
    searchFiles(machine, scope, UnwantedLinks::Ignore, ledger);
    return ledger.finish();
}

} // namespace grantscope
