#include "tests/toolchain/sample_specs.h"

using namespace grantscope;
using namespace grantscope::test;

class ToolPlanTest : public QObject {
    Q_OBJECT

    /// The commands, or the error.
    static std::string planned(const KitHome& home, const std::vector<std::string>& words,
                               std::string_view spec = wholeSpec) {
        const Discovered kit = home.discover(spec);
        std::vector<std::string> lines;
        const std::string error = errorOf([&] {
            for (const auto& argv :
                 planTool(*home.policy(), kit, kit.provider->tools.at(0), parseToolArguments(words)).commands)
                lines.push_back(joinText(argv, " "));
        });
        return error + joinText(lines, "; ");
    }

private slots:
    void buildsEachSegment() {
        const KitHome home;
        QCOMPARE(planned(home, {"target=web"}), "kit 1.10 no null kit.json web");
        QCOMPARE(planned(home, {"target=app", "word=a=b", "out=o", "fast=true", "files=x", "files=-y",
                                "extra=-v", "extra=z"}),
                 "kit 1.10 no null kit.json app a=b --out o --fast x ./-y -- -v z; kit one x; kit one ./-y");
    }

    void refusesBadArguments_data() {
        QTest::addColumn<QString>("words");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* words, const char* message) {
            QTest::newRow(words) << words << message;
        };
        row("word=a", "\"target\" is required; the choices are -x, app, web");
        row("target=wbe", "did you mean \"web\"?");
        row("target=-x", "begins with \"-\"");
        row("target=web word=--help", "begins with \"-\"");
        row("target=web wrod=a", "did you mean \"word\"?");
        row("target=web word", "--arg takes KEY=VALUE");
        row("target=web word=a word=b", "takes one value, not 2");
        row("target=web fast=maybe", "not true or false");
        row("target=web extra=1 extra=2 extra=3 extra=4", "at most 3 items");
        row("target=web out=../x", "must not contain \"..\"");
        row("target=web out=/etc/passwd", "must be a relative path");
        row("target=web files=away/new", "leads outside the workspace");
    }

    void refusesBadArguments() {
        QFETCH(QString, words);
        QFETCH(QString, message);
        const KitHome home;
        home.link("away", "~/.kit");
        std::vector<std::string> list;
        for (const QString& word : words.split(' '))
            list.push_back(word.toStdString());
        VERIFY_CONTAINS(planned(home, list), message.toStdString());
    }

    void boundsLists() {
        const KitHome home;
        std::vector<std::string> words(128, "files=a");
        words.emplace_back("target=web");
        QVERIFY(planned(home, words).starts_with("kit "));
        words.emplace_back("files=a");
        VERIFY_CONTAINS(planned(home, words), "at most 128 items");
        VERIFY_CONTAINS(
            planned(home, {"target=web", "extra=a"}, replaced(wholeSpec, "min-items: 0", "min-items: 2")),
            "at least 2 items");
    }

    void admitsADashAfterASeparator() {
        const KitHome home;
        QCOMPARE(planned(home, {"target=web", "word=-w"}, replaced(wholeSpec, "- null", "- --")),
                 "kit 1.10 no -- kit.json web -w");
    }

    void namesAProgramByPathWhereTheRunWouldMissIt() {
        const KitHome home;
        const std::string spec = replaced(wholeSpec, "KIT_HOME: \"{mount:sdk}\"", "PATH: /usr/bin");
        QVERIFY(planned(home, {"target=web"}, spec).starts_with("/toolchain/kit/bin/kit "));
    }

    void choosesByNameOrRole() {
        KitHome home;
        Catalog catalog;
        catalog.add(wholeSpec, "kit.yaml");
        const auto chosen = [&](const std::string& name) {
            std::string tool;
            const std::string error =
                errorOf([&] { tool = chooseTool(*home.policy(), catalog, name).tool->name; });
            return tool + error;
        };
        QCOMPARE(chosen("fmt_check"), "kit_all");
        VERIFY_CONTAINS(chosen("kit_al"), "did you mean \"kit_all\"?");
        VERIFY_CONTAINS(chosen("test"),
                        "go_test: provider go is not used: the workspace has no go.mod or go.work");
        home.writeProgram("~/go1/bin/go", "");
        home.writeProgram("~/go1/bin/gofmt", "");
        home.write("~/go1/VERSION");
        home.write("go.work");
        home.environment["GOROOT"] = home.path("~/go1");
        QCOMPARE(chosen("test"), "go_test");
        VERIFY_CONTAINS(chosen("fmt_check"), "name one of go_fmt_check, kit_all");
    }
};

GRANTSCOPE_TEST(ToolPlanTest)
#include "tool_plan_test.moc"
