#include "model/run/terminal_decoder.h"
#include "tests/support/test.h"

using namespace grantscope;

class TerminalDecoderTest : public QObject {
    Q_OBJECT

    // A byte at a time, as a pipe may deliver it.
    static std::vector<TerminalSpan> decodeSlowly(const QByteArray& bytes) {
        TerminalDecoder decoder;
        std::vector<TerminalSpan> all;
        for (const char byte : bytes)
            std::ranges::copy(decoder.decode(QByteArray(1, byte)), std::back_inserter(all));
        return all;
    }

private slots:
    void keepsColoursAcrossAnySplit() {
        const std::vector<TerminalSpan> spans = decodeSlowly("\x1B[1;31mé\x1B[38;2;1;2;3mb\x1B[mc");
        QCOMPARE(spans.size(), 3U);
        QCOMPARE(spans[0].text, "é");
        QVERIFY(spans[0].style.bold && spans[0].style.colour == 1);
        QCOMPARE(spans[1].style.exactColour, QColor(1, 2, 3));
        QVERIFY(spans[2].style == TerminalStyle());
    }

    void dropsEveryOtherControl() {
        const std::vector<TerminalSpan> spans =
            TerminalDecoder().decode("\x1B]0;title\a<b>\x1B[2J\x1B(B\b\x1B]8;;x\x1B\\\r\n");
        QCOMPARE(spans.size(), 1U);
        QCOMPARE(spans[0].text, "<b>\n");
    }

    void aReturnReplacesTheLineAndALongOneIsBroken() {
        const std::vector<TerminalSpan> spans = TerminalDecoder().decode("10%\r" + QByteArray(5000, 'x'));
        QVERIFY(spans.at(1).replacesLine);
        QCOMPARE(spans.at(1).text.count('\n'), 2);
    }
};

GRANTSCOPE_TEST(TerminalDecoderTest)
#include "terminal_decoder_test.moc"
