#include "model/policy/policy_rows.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/census/catalog.h"
#include "engine/census/path_table.h"
#include "engine/policy/why.h"
#include "engine/review/open_paths.h"
#include "model/common/text.h"
#include "model/policy/policy_tables.h"
#include "model/policy/preset_list.h"

#include <QObject>

namespace grantscope {
namespace {

Writing writingAt(const PolicyView& policy, const PolicyRow& row) {
    const Ruling write = policy.judge(row.path, Access::Write);
    if (write.reason == Reason::Asks)
        return Writing::Asks;
    if (write.reason == Reason::Held)
        return Writing::Held;
    if (write.admitted())
        return writesToLayer(write) ? Writing::ToLayer : Writing::Admitted;
    const bool open = row.directory && verdictOf(row.read) == Verdict::Admitted;
    return open && policy.reachAt(row.real) == Reach::Write ? Writing::Entries : Writing::Refused;
}

PolicyGroup& groupWithKey(std::vector<PolicyGroup>& groups, const std::string& key) {
    const auto found = std::ranges::find(groups, key, &PolicyGroup::key);
    return found != groups.end() ? *found
                                 : groups.emplace_back(PolicyGroup{.key = key, .title = displayText(key)});
}

bool isDenylist(const PolicyGroup& group) {
    return group.key.ends_with(" denylist");
}

// The folders that a tool only passes through come last.
void sortGroupRows(PolicyGroup& group, bool existingFirst) {
    std::ranges::stable_sort(group.rows, {}, [existingFirst](const PolicyRow* row) {
        return std::tuple(row->read == Reason::Ancestor, existingFirst && !row->exists(),
                          !row->shown.startsWith('~'), std::string_view(row->path));
    });
}

std::vector<CensusTool> knownCensusTools(const Machine& machine) {
    try {
        return loadCensusCatalog(machine).tools;
    } catch (const Error&) { // the Census page says what is wrong with the operator's list
        return {};
    }
}

} // namespace

PolicyRows::PolicyRows(PolicyViewPtr policy, const PolicyPtr& own, const CensusReport& census,
                       const std::stop_token& stop)
    : policy_(std::move(policy)) {
    addMeasured(census, own != nullptr, stop);
    if (stop.stop_requested())
        return;
    if (own)
        addPresets(*own);
    addRules();
    describeTools();
}

// `named` is the rule that the row stands for. It gives the reason, unless another rule overrides it.
PolicyRow PolicyRows::judge(const PolicyView& policy, const std::string& path, const Rule* named) const {
    PolicyRow row{.path = path, .shown = displayPath(machine(), path), .tools = toolsAt(path, named)};
    if (fileKind(path) != FileKind::Absent) {
        row.real = realPath(path);
        row.directory = targetKind(path) == FileKind::Directory;
    }
    const Ruling read = policy.judge(path, Access::Read);
    row.read = read.reason;
    row.writing = writingAt(policy, row);
    const bool explains = named != nullptr && (!named->inForce() || named->kind == RuleKind::DenyWrite ||
                                               (named->admits() && read.admitted()));
    row.rule = explains ? named : read.rule;
    row.why = explains && !named->inForce()
                  ? QObject::tr("ignored: %1").arg(displayText(named->whyIgnored))
                  : displayText(whyWords(policy, explains ? named->reason : read.reason, row.rule));
    return row;
}

// Those that the rule is for, and those that try the path or something in it.
QString PolicyRows::toolsAt(const std::string& path, const Rule* named) const {
    std::set<std::string> tools;
    if (named != nullptr)
        tools.insert(named->tools.begin(), named->tools.end());
    for (auto each = std::ranges::lower_bound(tried_, path, {}, &decltype(tried_)::value_type::first);
         each != tried_.end() && each->first.starts_with(path); ++each)
        if (isWithin(each->first, path))
            tools.insert(each->second);
    return displayText(joinText({tools.begin(), tools.end()}, ", "));
}

void PolicyRows::addMeasured(const CensusReport& census, bool ours, const std::stop_token& stop) {
    std::vector<ToolTable> tables;
    for (const ToolSummary& tool : summarizeTools(census))
        if (tool.anyRecord() != nullptr && !stop.stop_requested())
            for (const PathRow& path : tables.emplace_back(buildToolTable(*policy_, tool)).rows)
                tried_.emplace_back(path.absolute, tool.name);
    std::ranges::sort(tried_);
    for (const ToolTable& table : tables) {
        PolicyGroup& group = groupWithKey(tools_, table.tool);
        for (const PathRow& path : table.rows) {
            if (stop.stop_requested())
                return;
            PolicyRow& row = rows_.emplace_back(judge(path.absolute));
            row.observed = displayText(table.tool) + ": " + observationText(path);
            if (ours) // only our runs move a tool's cache
                row.relocatedBy = path.relocatedBy;
            group.rows.push_back(&row);
            byPath_.emplace(row.path, &row);
        }
    }
}

// The rows of a preset that is on come with all other rules.
void PolicyRows::addPresets(const Policy& own) {
    for (const ListedPreset& listed : listPresets(own)) {
        PolicyGroup& group = groupWithKey(sources_, listed.name);
        group.preset = listed.key;
        group.about = displayText(listed.description);
        group.dimmed = !listed.on;
        if (listed.on)
            continue;
        try {
            const Preset preset = presetOfKey(own, listed.key);
            const PolicyPtr alone = presetAlone(own, preset);
            for (const Rule& rule : alone->rules()) {
                if (rule.source != preset.name || rule.kind == RuleKind::Remark)
                    continue;
                PolicyRow& row = rows_.emplace_back(judge(*alone, rule.path, &rule));
                row.alone = alone;
                group.rows.push_back(&row);
            }
            group.about = QObject::tr("Off. These verdicts are those that it would give by itself");
        } catch (const Error& error) {
            group.about = displaySentence(error.what());
        }
    }
}

void PolicyRows::addRules() {
    for (const Rule& rule : policy_->rules()) {
        if (rule.kind == RuleKind::Remark)
            continue;
        const PolicyRow& row = rows_.emplace_back(judge(*policy_, rule.path, &rule));
        groupWithKey(sources_, rule.source).rows.push_back(&row);
        if (!rule.inForce())
            continue;
        if (row.exists() || rule.admits())
            byPath_.emplace(row.path, &row);
        for (const std::string& tool : rule.tools) {
            std::vector<const PolicyRow*>& rows = groupWithKey(tools_, tool).rows;
            if (std::ranges::find(rows, row.path, &PolicyRow::path) == rows.end())
                rows.push_back(&row);
        }
    }
    for (PolicyGroup& group : sources_) {
        sortGroupRows(group, true);
        group.title = displayText(sourceWords(*policy_, group.key));
        if (isDenylist(group))
            group.about = QObject::tr("Credentials, which no grant admits");
        else if (group.key.starts_with('/') && group.title != displayPath(machine(), group.key))
            group.about = displayPath(machine(), group.key);
    }
    std::ranges::stable_sort(sources_, {}, isDenylist);
}

void PolicyRows::describeTools() {
    const std::vector<CensusTool> known = knownCensusTools(machine());
    for (PolicyGroup& group : tools_) {
        sortGroupRows(group, false);
        const auto tool = std::ranges::find(known, group.key, &CensusTool::name);
        group.dimmed = !findProgram(machine(), tool != known.end() ? tool->program : group.key);
        std::set<std::string> sources;
        for (const PolicyRow* row : group.rows)
            if (verdictOf(row->read) == Verdict::Admitted && row->rule != nullptr)
                sources.insert(row->rule->source);
        QStringList names;
        for (const std::string& source : sources)
            names << displayText(sourceWords(*policy_, source));
        group.about = group.rows.empty() ? QObject::tr("it tried nothing in home") : names.join(", ");
    }
    std::ranges::sort(tools_, {}, [](const PolicyGroup& group) {
        return std::tuple(group.dimmed, group.rows.empty(), std::string_view(group.key));
    });
}

} // namespace grantscope
