#pragma once

#include <QColor>
#include <QStringDecoder>
#include <vector>

namespace grantscope {

struct TerminalStyle {
    int colour = -1;    ///< one of the 16 named colours, which the window picks to suit its palette
    QColor exactColour; ///< or any other
    bool bold = false;
    bool faint = false;
    bool italic = false;
    bool underline = false;

    bool operator==(const TerminalStyle&) const = default;
};

struct TerminalSpan {
    QString text;
    TerminalStyle style;
    bool replacesLine = false; ///< as a progress bar does
};

/// Turns a terminal's bytes, split anywhere, into styled text. Every control but colour and return is
/// dropped.
class TerminalDecoder {
public:
    /// Longer lines are broken, since laying one out costs its whole length each time that it grows.
    static constexpr int longestLine = 2000;

    std::vector<TerminalSpan> decode(QByteArrayView bytes);

private:
    enum class State { Text, Escape, Sequence, Command };

    void takeText(QChar c, std::vector<TerminalSpan>& spans);
    void takeSequence(QChar c);
    void applyStyle(const QStringList& codes);

    QStringDecoder utf8_{QStringDecoder::Utf8};
    State state_ = State::Text;
    QString parameters_;
    TerminalStyle style_;
    bool returned_ = false;
    int column_ = 0;
};

} // namespace grantscope
