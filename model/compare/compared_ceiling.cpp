#include "model/compare/compared_ceiling.h"

#include "model/common/text.h"

#include <QObject>

namespace grantscope {
namespace {

ComparedRow rowOfWitness(const Machine& machine, const Witness& witness) {
    const auto withoutPlace = [&machine](const CitedRule& rule) {
        return displayText(citedWords(machine, {rule.kind, rule.text, {}, rule.written}));
    };
    const QString what = displayText(witnessWords(machine, witness));
    return {.mark = DiffMark::Added,
            .tone = Tone::Bad,
            .isChange = true,
            .what = what,
            .before = withoutPlace(witness.boundRule),
            .after = withoutPlace(witness.rule),
            .note = displayText(witness.rule.place.text(machine)),
            .details =
                QObject::tr("A run can %1. The policy has %3, and the ceiling has %4. %2")
                    .arg(what, displayText(witness.caveat), displayText(citedWords(machine, witness.rule)),
                         displayText(citedWords(machine, witness.boundRule)))};
}

ComparedRow rowOfDoubt(const Machine& machine, const Doubt& doubt) {
    return {.mark = DiffMark::Unknown,
            .tone = Tone::Warning,
            .isChange = true,
            .what = displayText(doubt.message),
            .note = doubt.place.file.empty() ? QString() : displayText(doubt.place.text(machine)),
            .details = displayText(doubtWords(machine, doubt))};
}

} // namespace

QStringList ceilingHeadings() {
    return {QObject::tr("A run can"), QObject::tr("The ceiling's rule"), QObject::tr("The policy's rule"),
            QString(), QObject::tr("Comes from")};
}

Compared comparedWithCeiling(const Inspected& subject, const CeilingCheck& check) {
    const Machine& machine = subject.view()->machine();
    const CheckResult result = check.result();
    Compared compared{.summary =
                          result == CheckResult::Holds ? QObject::tr("Nothing goes beyond the ceiling")
                          : result == CheckResult::Exceeds
                              ? QObject::tr("%1 beyond the ceiling").arg(displayCount(check.witnesses.size()))
                              : QObject::tr("The answer is unknown"),
                      .headlines = {displayText(summaryOf(subject, check))},
                      .tone = result == CheckResult::Holds     ? Tone::Good
                              : result == CheckResult::Exceeds ? Tone::Bad
                                                               : Tone::Warning,
                      .headings = ceilingHeadings()};
    if (result == CheckResult::Unknown)
        compared.headlines << displayText(doubtWords(machine, check.doubts.front()));
    for (const std::string& note : check.notes)
        compared.notes << displayText(note);
    const auto add = [&compared](const QString& title, std::vector<ComparedRow> rows) {
        if (!rows.empty())
            compared.groups.push_back({{.what = title}, std::move(rows)});
    };
    const auto rowsOf = [&](Witness::Kind kind) {
        std::vector<ComparedRow> rows;
        for (const Witness& witness : check.witnesses)
            if (witness.kind == kind)
                rows.push_back(rowOfWitness(machine, witness));
        return rows;
    };
    add(QObject::tr("Paths"), rowsOf(Witness::Kind::Path));
    add(QObject::tr("Hosts"), rowsOf(Witness::Kind::Host));
    add(QObject::tr("Variables"), rowsOf(Witness::Kind::Variable));
    std::vector<ComparedRow> doubts;
    doubts.reserve(check.doubts.size());
    for (const Doubt& doubt : check.doubts)
        doubts.push_back(rowOfDoubt(machine, doubt));
    add(QObject::tr("Unknown"), std::move(doubts));
    return compared;
}

} // namespace grantscope
