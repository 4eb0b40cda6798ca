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
    default:
        return {};
    }
}

Tone toneOf(Verdict verdict) {
    return verdict == Verdict::Admitted  ? Tone::Good
           : verdict == Verdict::Partial ? Tone::Warning
                                         : Tone::Bad;
}

Cell verdictCell(Verdict verdict) {
    return {displayText(wordsFor(verdict)), toneOf(verdict), true};
}

Cell verdictCell(Reason reason) {
    return reason == Reason::Asks ? Cell{QObject::tr("asks first"), Tone::Warning, true}
                                  : verdictCell(verdictOf(reason));
}

Cell reasonCell(Reason reason) {
    return proseCell(displayText(wordsFor(reason)), reason == Reason::Credential ? Tone::Bad : Tone::Plain);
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
