#include "engine/dialects/import.h"

#include "engine/base/paths.h"
#include "engine/dialects/differences.h"
#include "engine/dialects/hosts.h"
#include "engine/dialects/reading/glob.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

class Importer {
public:
    explicit Importer(const ForeignPolicy& foreign)
        : foreign_(foreign), machine_(foreign.machine()), inputs_{.machine = machine_,
                                                                  .workspace = foreign.startDirectory(),
                                                                  .presets = builtInPresets()},
          defaults_(inputs_), boundaries_(foreign.boundaries()) {}

    Export convert() {
        for (const Rule& rule : foreign_.rules())
            if (rule.source != builtInSource && rule.kind != RuleKind::Remark)
                convertRule(rule);
        std::ranges::stable_sort(layer_.entries, {}, &LayerEntry::list);
        importHosts(foreign_.hosts(), machine_, layer_);
        inputs_.layers.push_back(layer_);
        noteDifferences(foreign_, Policy(inputs_), result_);
        noteHostDifferences(foreign_.hosts(), collectHostRules(inputs_), result_);
        result_.lost({}, "a run gets only the listed environment variables");
        std::ranges::stable_sort(result_.notes, {}, &ExportNote::kind);
        result_.text = formatLayer(layer_);
        return std::move(result_);
    }

private:
    void add(RootList list, const std::string& path, const Rule& rule) {
        const std::optional<std::string>& workspace = foreign_.workspace();
        const bool inWorkspace =
            list == RootList::Deny && workspace && path != *workspace && isWithin(path, *workspace);
        LayerEntry entry{list, inWorkspace ? rebasePath(path, *workspace, ".") : machine_.abbreviate(path),
                         "From " + Place{rule.source, rule.line}.text(machine_)};
        if (const std::optional<std::string> problem = entry.spellingProblem())
            result_.notes.push_back(
                {rule.denies() ? ExportNote::Kind::Widened : ExportNote::Kind::Lost, path, *problem});
        else if (added_.emplace(list, path).second)
            layer_.entries.push_back(std::move(entry));
    }

    // Our denial beats every grant, so one with an admitted path in it would close that too.
    bool holdsAdmitted(const std::string& path) const {
        return std::ranges::any_of(boundaries_, [&](const std::string& place) {
            return place != path && isWithin(place, path) && foreign_.shellReachAt(place) != Reach::None &&
                   foreign_.shellReachAt("/") != Reach::Write;
        });
    }

    void convertRule(const Rule& rule) {
        if (!rule.inForce()) {
            result_.lost(rule.path, fmt::format("left out, since {} has no effect there: {}", rule.note,
                                                rule.whyIgnored));
        } else if (hasGlobCharacter(rule.path) && fileKind(rule.path) == FileKind::Absent) {
            convertPattern(rule);
        } else if (rule.kind == RuleKind::Deny) {
            if (!holdsAdmitted(rule.real) && !machine_.isHomeOrAbove(rule.real) && !isPrivateRoot(rule.real))
                add(RootList::Deny, rule.path, rule);
        } else if (rule.admits() && !machine_.isHomeOrAbove(rule.real) && !isPrivateRoot(rule.real)) {
            const Reach wanted = rule.kind == RuleKind::Write ? Reach::Write : Reach::Read;
            if (defaults_.reachAt(rule.real) < wanted &&
                !isDenial(defaults_.judgeReal(rule.real, Access::Read).reason))
                add(wanted == Reach::Write ? RootList::Write : RootList::Read, rule.path, rule);
        }
    }

    // Ours has only `*` and `**`, and only in denials. Any other pattern becomes the paths that it matches
    // now.
    void convertPattern(const Rule& rule) {
        if (rule.kind == RuleKind::DenyWrite)
            return result_.widened(rule.path, "a policy cannot keep a pattern from writes alone");
        if (rule.kind == RuleKind::Deny && rule.path.find_first_of("?[]{\\") == std::string::npos &&
            !rule.path.starts_with("/*"))
            return add(RootList::Deny, rule.path, rule);
        result_.notes.push_back({rule.denies() ? ExportNote::Kind::Widened : ExportNote::Kind::Lost,
                                 rule.path, "written out as the paths that match now"});
        const RootList list = rule.denies()                 ? RootList::Deny
                              : rule.kind == RuleKind::Read ? RootList::Read
                                                            : RootList::Write;
        const GlobSet pattern({Glob::in("/", rule.real, foreign_.dialect().patterns)});
        for (const std::string& path : boundaries_)
            if (!pattern.matching(path).empty())
                add(list, path, rule);
    }

    const ForeignPolicy& foreign_;
    const Machine& machine_;
    PolicyInputs inputs_;
    const Policy defaults_;
    const std::vector<std::string> boundaries_;
    Layer layer_{.source = "import"};
    std::set<std::pair<RootList, std::string>> added_;
    Export result_;
};

} // namespace

Export importSandbox(const ForeignPolicy& foreign) {
    return Importer(foreign).convert();
}

} // namespace grantscope
