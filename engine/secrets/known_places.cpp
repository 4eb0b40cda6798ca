#include "engine/secrets/known_places.h"

#include "engine/base/resolve.h"

#include <fnmatch.h>

namespace grantscope {

std::vector<std::string> locateKnownPlace(const Machine& machine, const KnownPlace& place,
                                          SecretLedger& ledger) {
    const std::size_t star = place.path.find('*');
    const std::size_t literalEnd =
        star == std::string::npos ? place.path.size() : place.path.rfind('/', star);
    const std::optional<std::string> usual = locateListedPath(machine, place.path.substr(0, literalEnd));
    if (!usual)
        return {};
    std::vector<std::string> bases{*usual};
    if (std::string moved = machine.relocate(*usual); moved != *usual)
        bases.push_back(std::move(moved));
    if (star == std::string::npos)
        return bases;

    const std::vector<std::string_view> steps =
        pathComponents(std::string_view(place.path).substr(literalEnd));
    std::vector<std::string> paths;
    for (const std::string& base : bases)
        ledger.walk.walk(
            base, std::size_t{0},
            [&](const TreeEntry& entry, std::size_t step) -> std::optional<std::size_t> {
                if (::fnmatch(std::string(steps[step]).c_str(), entry.name.c_str(), 0) != 0)
                    return std::nullopt;
                // The literal steps that follow need no listing.
                std::string path = entry.path();
                std::size_t next = step + 1;
                for (; next < steps.size() && steps[next].find('*') == std::string_view::npos; ++next)
                    path = joinPath(path, steps[next]);
                if (next < steps.size())
                    return step + 1;
                paths.push_back(std::move(path));
                return std::nullopt;
            },
            [&ledger](const Gap& gap, std::size_t /*step*/) {
                ledger.recordGap({realPath(gap.path), gap.cause});
                return DirectoryEntries();
            });
    return paths;
}

} // namespace grantscope
