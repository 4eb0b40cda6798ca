#include "model/run/terminal_decoder.h"

namespace grantscope {
namespace {

constexpr char16_t escapeCharacter = 0x1B;

QColor xtermColour(int number) {
    if (number >= 232) {
        const int grey = 8 + (number - 232) * 10;
        return {grey, grey, grey};
    }
    const auto level = [number](int weight) {
        const int step = (number - 16) / weight % 6;
        return step == 0 ? 0 : 55 + step * 40;
    };
    return {level(36), level(6), level(1)};
}

} // namespace

std::vector<TerminalSpan> TerminalDecoder::decode(QByteArrayView bytes) {
    std::vector<TerminalSpan> spans;
    const QString text = utf8_.decode(bytes);
    for (const QChar c : text) {
        if (c == escapeCharacter) {
            state_ = State::Escape;
            parameters_.clear();
        } else if (state_ == State::Text || c == '\n') {
            state_ = State::Text;
            takeText(c, spans);
        } else if (state_ == State::Escape) {
            if (c == '[' || c == ']')
                state_ = c == '[' ? State::Sequence : State::Command;
            else if (c >= '0')
                state_ = State::Text;
        } else if (state_ == State::Sequence) {
            takeSequence(c);
        } else if (c == '\a') {
            state_ = State::Text;
        }
    }
    return spans;
}

void TerminalDecoder::takeText(QChar c, std::vector<TerminalSpan>& spans) {
    if (c == '\r') {
        returned_ = true;
        return;
    }
    const bool movesText =
        c.category() == QChar::Other_Format || c == QChar::LineSeparator || c == QChar::ParagraphSeparator;
    if (c != '\n' && c != '\t' && (c.category() == QChar::Other_Control || movesText))
        return;
    const bool replaces = std::exchange(returned_, false) && c != '\n';
    if (spans.empty() || replaces || spans.back().style != style_)
        spans.push_back({{}, style_, replaces});
    column_ = replaces || c == '\n' ? 0 : column_ + 1;
    if (column_ > longestLine && !c.isLowSurrogate()) {
        spans.back().text += '\n';
        column_ = 1;
    }
    spans.back().text += c;
}

void TerminalDecoder::takeSequence(QChar c) {
    constexpr qsizetype longestParameters = 64;
    if (c < '@') {
        if (parameters_.size() < longestParameters)
            parameters_ += c;
        return;
    }
    state_ = State::Text;
    if (c == 'm')
        applyStyle(parameters_.replace("::", ";").replace(':', ';').split(';'));
    else if (c == 'G' && parameters_.toInt() <= 1)
        returned_ = true;
}

void TerminalDecoder::applyStyle(const QStringList& codes) {
    const auto setColour = [this](int named, const QColor& exact = {}) {
        style_.colour = named;
        style_.exactColour = exact;
    };
    for (qsizetype i = 0; i < codes.size(); ++i) {
        const auto next = [&] { return std::clamp(codes.value(++i).toInt(), 0, 255); };
        const int code = codes[i].toInt();
        if (code == 38 || code == 48) {
            const bool indexed = next() == 5;
            const int first = next();
            const QColor exact = indexed ? xtermColour(std::max(first, 16)) : QColor{first, next(), next()};
            // Backgrounds are skipped: they would fight the palette.
            if (code == 38)
                indexed&& first < 16 ? setColour(first) : setColour(-1, exact);
        } else if (code == 0) {
            style_ = {};
        } else if (code == 1 || code == 2 || code == 22) {
            style_.bold = code == 1;
            style_.faint = code == 2;
        } else if (code == 3 || code == 23) {
            style_.italic = code == 3;
        } else if (code == 4 || code == 24) {
            style_.underline = code == 4;
        } else if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) {
            setColour(code % 10 + (code >= 90 ? 8 : 0));
        } else if (code == 39) {
            setColour(-1);
        }
    }
}

} // namespace grantscope
