#include "model/common/cell.h"

#include "engine/policy/words.h"
#include "model/common/text.h"
#include <QObject>

namespace grantscope {

QVariant Cell::data(int role) const {
    switch (role) {
    case Qt::DisplayRole:
    case Qt::AccessibleTextRole:
        return text;
    case Qt::ToolTipRole:
        return plainToolTip(toolTip.isEmpty() ? text : toolTip);
    case Qt::TextAlignmentRole:
        return static_cast<int>((number.isValid() ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    case ToneRole:
        return static_cast<int>(tone);
    case BadgeRole:
        return badge;
    case ProseRole:
        return prose;
    case SortRole:
        return number.isValid() ? number : QVariant(text);
    case MarkRole:
        return mark;
    default:
        return {};
    }
}

Tone toneOf(Verdict verdict) {
    return verdict == Verdict::Refused ? Tone::Muted : Tone::Info;
}

Cell verdictCell(Verdict verdict) {
    return {.text = displayText(wordsFor(verdict)),
            .tone = toneOf(verdict),
            .badge = true,
            .mark = verdict == Verdict::Admitted  ? QStringLiteral("good")
                    : verdict == Verdict::Partial ? QStringLiteral("warning")
                                                  : QStringLiteral("bad")};
}

Cell verdictCell(Reason reason) {
    if (reason == Reason::Asks)
        return {QObject::tr("asks first"), Tone::Warning, true};
    Cell cell = verdictCell(verdictOf(reason));
    if (reason == Reason::Credential || reason == Reason::Secret || reason == Reason::Redacted)
        cell.tone = Tone::Good;
    return cell;
}

Cell reasonCell(Reason reason) {
    return proseCell(displayText(wordsFor(reason)), Tone::Plain);
}

Cell proseCell(QString text, Tone tone) {
    return {.text = std::move(text), .tone = tone, .prose = true};
}

Cell countCell(std::uint64_t count, Tone tone) {
    return {.text = count == 0 ? QStringLiteral("–") : displayCount(count),
            .tone = count == 0 ? Tone::Muted : tone,
            .number = static_cast<qulonglong>(count)};
}

} // namespace grantscope
