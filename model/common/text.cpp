#include "model/common/text.h"

#include "engine/base/text.h"

#include <QLocale>
#include <QTextDocument>

namespace grantscope {

QString displayText(std::string_view bytes) {
    return QString::fromStdString(printable(bytes));
}

QString displayLines(std::string_view bytes) {
    return QString::fromStdString(printableLines(bytes));
}

QString displaySentence(std::string_view bytes) {
    const QString text = displayLines(bytes);
    return text.left(1).toUpper() + text.mid(1);
}

QString displayPath(const Machine& machine, std::string_view path) {
    return displayText(machine.abbreviate(path));
}

QString displayCensusPath(std::string_view path) {
    constexpr std::string_view home = "$HOME/";
    return path.starts_with(home) ? "~/" + displayText(path.substr(home.size())) : displayText(path);
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal);
}

QString displayCount(std::uint64_t count) {
    return QLocale(QLocale::English).toString(static_cast<qulonglong>(count));
}

} // namespace grantscope
