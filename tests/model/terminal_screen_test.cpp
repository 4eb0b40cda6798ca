#include "model/run/terminal_screen.h"
#include "tests/support/test.h"

#include <fmt/format.h>
#include <random>

using namespace grantscope;
using namespace grantscope::test;

class TerminalScreenTest : public QObject {
    Q_OBJECT

    struct Terminal : TerminalScreen {
        Terminal() : TerminalScreen({4, 10}, [this](std::string_view keys) { typed += keys; }) {}
        std::string typed;
    };

private slots:
    void showsWhatATerminalWould_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("text");
        const auto row = [](const char* name, const char* bytes, const char* text) {
            QTest::newRow(name) << QByteArray(bytes) << text;
        };
        row("a progress line", "10%\r20%\r\033[K3", "3");
        row("a wrapped line is one", "0123456789abc\r\n0123456789\r\nd", "0123456789abc\n0123456789\nd");
        row("the past is kept", "1\r\n2\r\n3\r\n4\r\n5\r\n6", "1\n2\n3\n4\n5\n6");
        row("a full-screen program leaves no trace", "$ vi\r\n\033[?1049hfile\033[?1049l$", "$ vi\n$");
        row("a status line stays", "\033[4Hbar\033[1;3r1\r\n2\r\n3\r\n4", "1\n2\n3\n4\nbar");
        row("inserting and deleting", "abcd\r\033[2@x\033[P\r\ny\033[1;1H\033[L", "\nxabcd\ny");
        row("wide and combining", "日本e\xcc\x81\033[1;7H!", "日本e\xcc\x81 !");
        row("stray bytes", "a\xff\xc2\x9b\xe2z", "a\uFFFD\uFFFD\uFFFDz");
        row("a title", "\033]0;title\007a\033]8;;link\033\\b", "ab");
        row("a repeat", "\033[3b-\033[2b", "   ---");
        row("too many parameters", "\033[1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1ma", "a");
    }
    void showsWhatATerminalWould() {
        QFETCH(QByteArray, bytes);
        for (const qsizetype piece : {1, 3, 1000}) {
            Terminal terminal;
            for (qsizetype at = 0; at < bytes.size(); at += piece)
                terminal.feed(bytes.mid(at, piece).toStdString());
            QTEST(terminal.text(), "text");
        }
    }

    void keepsColoursByNumberSoThatTheyFollowThePalette() {
        Terminal terminal;
        terminal.feed("\033[1;31ma\033[0;48;2;1;2;3mb");
        const std::vector<TerminalCell> cells = terminal.picture({}).lines[0].cells;
        QVERIFY(cells[0].pen.bold && !cells[1].pen.bold);
        QVERIFY((cells[0].pen.foreground == TerminalColour{TerminalColour::Numbered, 1}));
        QVERIFY((cells[1].pen.background == TerminalColour{TerminalColour::Exact, 1, 2, 3}));
    }

    void resizingLosesNoText() {
        Terminal terminal;
        terminal.feed("a line of some length\r\nshort\r\n$ ");
        for (const TerminalSize size : {TerminalSize{10, 40}, {2, 10}, {5, 13}})
            terminal.resize(size);
        terminal.feed("ls");
        QCOMPARE(terminal.text(), "a line of some length\nshort\n$ ls");
    }

    void keepsABoundedPastAndCountsTheRest() {
        Terminal terminal;
        for (int line = 0; line < 12'003; ++line)
            terminal.feed(fmt::format("{}\r\n", line));
        QCOMPARE(terminal.extent().droppedLines, 2000);
        QVERIFY(terminal.text().startsWith("2000\n"));
    }

    void sendsKeysAsTheProgramAskedForThem() {
        Terminal terminal;
        terminal.press(Qt::Key_Up, {}, {});
        terminal.press(Qt::Key_C, Qt::ControlModifier, {});
        terminal.press(Qt::Key_B, Qt::AltModifier, "b");
        terminal.paste("a\n");
        terminal.feed("\033[?1h\033[?2004h\033[6n\033P$qm\033\\");
        terminal.press(Qt::Key_Up, {}, {});
        terminal.paste("\033[201~b");
        QCOMPARE(terminal.typed, "\033[A\003\033ba\r\033[1;1R\033OA\033[200~[201~b\033[201~");
    }

    void survivesAnyOutputAtAnySize() {
        const std::vector<std::string> pieces{"\033[", "\033[?", "\033", ";",    ":",    "0",  "1",
                                              "6",     "69",     "1049", "9999", "h",    "l",  "r",
                                              "s",     "7",      "8",    "\n",   "\t",   "日", "\u0301",
                                              "\b",    "#",      "text", "\xc2", "38;5", "'"};
        for (int seed = 0; seed < repetitions("GRANTSCOPE_TERMINAL_SEEDS", 60); ++seed) {
            std::mt19937 random(static_cast<unsigned>(seed));
            Terminal terminal;
            for (int step = 0; step < 3000; ++step) {
                if (random() % 100 == 0)
                    terminal.resize({static_cast<int>(random() % 60), static_cast<int>(random() % 200)});
                terminal.feed(random() % 4 == 0 ? std::string(1, static_cast<char>('@' + random() % 63))
                                                : pieces[random() % pieces.size()]);
            }
            terminal.feed("\x18\033c\033[?1049lalive");
            QVERIFY2(terminal.text().contains("alive"), qPrintable(QString::number(seed)));
        }
    }
};

GRANTSCOPE_TEST(TerminalScreenTest)
#include "terminal_screen_test.moc"
