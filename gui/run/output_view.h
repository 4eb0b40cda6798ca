#pragma once

#include "model/run/terminal_decoder.h"

#include <QPlainTextEdit>

namespace grantscope {

/// A run's output with its colours. It follows new lines only while scrolled to the end.
class OutputView : public QPlainTextEdit {
public:
    static constexpr int keptLines = 10'000;

    OutputView();

    void reset();
    void appendOutput(const QByteArray& bytes);

    /// Lines that have scrolled out past the limit.
    std::uint64_t droppedLines() const;

protected:
    void changeEvent(QEvent* event) override;

private:
    TerminalDecoder decoder_;
    std::uint64_t lines_ = 1;
};

} // namespace grantscope
