#include "engine/toolchain/completion.h"
#include "engine/toolchain/templates.h"
#include "tests/toolchain/sample_specs.h"

using namespace grantscope;
using namespace grantscope::test;

class AuthoringTest : public QObject {
    Q_OBJECT

private slots:
    void templatesAndCopiesLoadTogether() {
        Catalog catalog;
        for (const ProviderPtr& provider : std::vector(catalog.providers()))
            QCOMPARE(
                errorOf([&] { catalog.add(copyOfBuiltIn(provider->name, "my." + provider->name), "copy"); }),
                "");
        for (const SpecificationTemplate& each : specificationTemplates())
            QCOMPARE(errorOf([&] { catalog.add(each.text, each.title); }), "");
        QCOMPARE(catalog.providers().at(5)->tools.at(0).name, "my_go_build");
    }

    void theManualsExampleIsValid() {
        const std::string page = readFile(sourceFile("docs/specifications.md"), mebibyte);
        const std::size_t start = page.find("version: 1\n");
        QCOMPARE(
            errorOf([&] { Catalog().add(page.substr(start, page.find("```", start) - start), "manual"); }),
            "");
    }

    void suggests_data() {
        QTest::addColumn<QByteArray>("upTo");
        QTest::addColumn<QByteArray>("expected");
        const auto row = [](const char* upTo, const char* expected) {
            QTest::newRow(QByteArray(upTo).toPercentEncoding(" :{[,-").constData())
                << QByteArray(upTo) << QByteArray(expected);
        };
        row("", "version toolchains");
        row("A kit\n    ", "project roots sandbox facts values tools");
        row("description: A ", "");
        row("project: {all: [kit.lock], ", "any none refuse-if-all");
        row("roots:\n      - ", "name mount candidates require");
        row("candidates:\n          - {kind: ", "env-dir home-dir path-program");
        row("{kind: path-program, ", "program ancestors");
        row("first-line, root: ", "sdk");
        row("role: ", "check build test fmt-check");
        row("writes: [files]\n        parameters:\n          ", "");
        row("fast: {kind: boolean, ", "required description default");
        row("enum, values: ", "targets tasks");
        row("- 1.10\n              - ", "arg option flag each rest item value");
        row("when: ", "word fast extra out files target");
        row("for-each: files\n            ", "argv");
        row("argv: [", "kit");
        row("argv: [kit, ", "");
    }

    void suggests() {
        QFETCH(QByteArray, upTo);
        QFETCH(QByteArray, expected);
        std::vector<std::string> words;
        for (const Suggestion& each :
             suggestInSpecification(wholeSpec.substr(0, wholeSpec.find(upTo.toStdString()) + upTo.size())))
            words.push_back(each.word);
        QCOMPARE(joinText(words, " "), expected.toStdString());
    }
};

GRANTSCOPE_TEST(AuthoringTest)
#include "authoring_test.moc"
