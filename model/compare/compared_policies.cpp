#include "model/compare/compared_policies.h"

#include "engine/base/text.h"
#include "engine/policy/words.h"
#include "model/common/text.h"

#include <QObject>

namespace grantscope {
namespace {

ComparedRow accessRow(bool gains, const QString& what, std::string_view before, std::string_view after) {
    return {.mark = gains ? DiffMark::Added : DiffMark::Removed,
            .tone = gains ? Tone::Warning : Tone::Plain,
            .isChange = true,
            .what = what,
            .before = displayText(before),
            .after = displayText(after)};
}

ComparedRow policyRowOf(const Machine& machine, const PathChange& change) {
    const QString path = displayPath(machine, change.path);
    ComparedRow row =
        accessRow(change.gains(), change.exists ? path : QObject::tr("%1 (not found)").arg(path),
                  wordsFor(change.before), wordsFor(change.after));
    row.details = row.note = displayText(change.cause);
    constexpr std::size_t mostNamed = 30;
    QStringList except;
    for (std::size_t number = 0; number < std::min(change.except.size(), mostNamed); ++number)
        except << displayPath(machine, change.except[number]);
    if (!except.isEmpty())
        row.details +=
            QObject::tr(" %1 beneath it stay as they were: %2%3")
                .arg(displayText(counted(change.except.size(), "path")), except.join(", "),
                     change.except.size() > mostNamed ? QStringLiteral(", …") : QStringLiteral("."));
    return row;
}

ComparedRow policyRowOf(const Machine& /*machine*/, const HostChange& change) {
    ComparedRow row = accessRow(change.gains(), displayText(change.pattern.text()), wordsFor(change.before),
                                wordsFor(change.after));
    if (!change.except.empty())
        row.details = row.note = QObject::tr("Except %1.").arg(displayText(joinText(change.except, ", ")));
    return row;
}

ComparedRow policyRowOf(const Machine& /*machine*/, const TermChange& change) {
    return accessRow(
        change.gains,
        QStringLiteral("%1 %2").arg(displayText(change.term.kind), displayText(change.term.text)),
        change.gains ? "" : "in force", change.gains ? "in force" : "");
}

ComparedRow policyRowOf(const Machine& /*machine*/, const ToolChange& change) {
    return accessRow(change.gains(),
                     QStringLiteral("%1: %2").arg(displayText(change.tool), displayCensusPath(change.path)),
                     wordsFor(change.before), wordsFor(change.after));
}

} // namespace

Compared comparedPolicies(const Machine& machine, const PolicyDiff& diff) {
    Compared compared{.tone = Tone::Warning};
    std::size_t changes = 0;
    const auto add = [&](const QString& title, const auto& list) {
        ComparedGroup group{.head = {.what = title}};
        for (const auto& change : list)
            group.rows.push_back(policyRowOf(machine, change));
        std::ranges::stable_sort(group.rows, {}, &ComparedRow::mark);
        changes += group.rows.size();
        if (!group.rows.empty())
            compared.groups.push_back(std::move(group));
    };
    add(QObject::tr("Paths"), diff.paths);
    add(QObject::tr("Hosts"), diff.hosts);
    add(QObject::tr("Other terms"), diff.terms);
    constexpr qsizetype mostNamed = 4;
    QStringList gained;
    for (const ComparedGroup& group : compared.groups)
        for (const ComparedRow& row : group.rows)
            if (row.mark == DiffMark::Added)
                gained << row.what;
    if (const qsizetype more = gained.size() - mostNamed; more > 0)
        gained = gained.first(mostNamed) << QObject::tr("and %1 more").arg(more);
    if (!gained.isEmpty())
        compared.headlines << QObject::tr("Runs gain: %1.").arg(gained.join(", "));
    add(QObject::tr("Paths that tools try"), diff.tools);
    compared.summary = diff.empty() ? QObject::tr("The two policies admit the same")
                                    : displayText(counted(changes, "change"));
    return compared;
}

} // namespace grantscope
