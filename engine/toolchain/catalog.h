#pragma once

#include "engine/toolchain/specification.h"

#include <map>

namespace grantscope {

/// The built-in providers, and those of the files added since.
class Catalog {
public:
    Catalog();

    const std::vector<ProviderPtr>& providers() const { return providers_; }

    /// Parses the text, and counts among its problems each collision with this catalog or with itself.
    Specification check(std::string_view text, const std::string& source) const;

    /// Throws InputError, and changes nothing, if check() finds a problem.
    void add(std::string_view text, const std::string& source);

private:
    struct Holder {
        NameClaim claim;
        std::string source;
    };
    using Holders = std::map<std::pair<NameClaim::Kind, std::string>, Holder>;

    static const Holder* findRival(const Holders& holders, const NameClaim& claim);

    std::vector<ProviderPtr> providers_;
    Holders holders_;
};

/// The text of a specification file. Throws if it is unreadable or too large.
std::string readSpecificationFile(const std::string& file);

/// The built-in providers and the files named with --toolchain-spec. Throws for bad input.
Catalog loadCatalog(const Machine& machine, const std::vector<std::string>& files);

std::vector<std::string> builtInProviderNames();

/// The specification that a built-in provider is written in.
std::string builtInSpecificationText(std::string_view provider);

} // namespace grantscope
