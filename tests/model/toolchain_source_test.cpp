#include "model/toolchains/source_assistance.h"
#include "model/toolchains/tool_preview.h"
#include "tests/support/confined.h"
#include "tests/toolchain/sample_specs.h"

using namespace grantscope;
using namespace grantscope::test;

class ToolchainSourceTest : public QObject {
    Q_OBJECT

private slots:
    void aFileIsToldByItsKeysNotByItsNotes() {
        const SyntheticHome home;
        const auto kindOf = [&home](const char* name, const char* text) {
            return readSource(home.write(name, text)).kind;
        };
        QVERIFY(kindOf("a.json",
                       R"({"read_roots": [{"path": "/x", "note": "our toolchains: zig, entries: 2"}]})") ==
                SourceKind::Policy);
        QVERIFY(kindOf("b.json", R"({"version": 1, "toolchains": []})") == SourceKind::Specification);
        QVERIFY(kindOf("~/.config/grantscope/census.json", R"({"tools": []})") == SourceKind::PlainText);
    }

    void keepsTheBytesOfUntouchedLines() {
        const std::string bytes = "\xEF\xBB\xBF# caf\xE9\r\n\r\na: 1 \n\nb:\xC2\xA0\r\xE2\x80\xA9\r\nlast";
        const SourceFile file({SourceKind::Specification, bytes});
        QCOMPARE(file.text().count('\n'), 5);
        QCOMPARE(file.encode(file.text()), bytes);
        QCOMPARE(file.encode(file.text().replace("a: 1 \n", "a: 2\nc: 3\n")),
                 replaced(bytes, "a: 1 \n", "a: 2\r\nc: 3\r\n"));
    }

    void savesThroughTheOperatorsLinkButNotOneThatARunPlanted() {
        REQUIRE_SANDBOX();
        Scene scene;
        const std::string global = scene.write("~/.config/grantscope/policy.json", "{}");
        const auto save = [&scene](const std::string& path) {
            SourceFile file(readSource(path));
            std::optional<std::string> problem;
            file.save(
                scene.policy(), path, R"({"read_roots": []})", SourceFile::OnConflict::Refuse,
                [&problem](const std::optional<SavedEdit>& /*saved*/) { problem = ""; },
                [&problem](const QString& message) { problem = message.toStdString(); });
            return QTest::qWaitFor([&problem] { return problem.has_value(); }, 60'000) ? *problem
                                                                                       : "no answer";
        };
        VERIFY_CAN(scene, "ln -s " + global + " planted.json; ln -s ~/.config/grantscope planted");
        VERIFY_CONTAINS(save(scene.path("planted.json")), "a link that a run could have planted");
        VERIFY_CONTAINS(save(scene.path("planted/policy.json")), "a link that a run could have planted");
        QCOMPARE(scene.read(global), "{}");
        QCOMPARE(save(scene.link("~/own.json", global)), "");
        VERIFY_CONTAINS(scene.read(global), "read_roots");
    }

    void tellsKindsApart() {
        const SyntheticHome home;
        QCOMPARE(readSource(home.write("a.txt", wholeSpec)).kind, SourceKind::Specification);
        QCOMPARE(readSource(home.write("policy.json", "{}")).kind, SourceKind::Policy);
        QCOMPARE(readSource(home.write("config.jsonnet", "{}")).kind, SourceKind::PlainText);
        home.shell("mkfifo pipe.yaml");
        VERIFY_CONTAINS(errorOf([&] { readSource(home.path("pipe.yaml")); }), "not a regular file");
    }

    void suggestsInPolicies() {
        const auto words = [](const QString& before) {
            std::vector<std::string> found;
            for (const Suggestion& each : suggestInSource(SourceKind::Policy, before))
                found.push_back(each.word);
            return joinText(found, " ");
        };
        VERIFY_CONTAINS(words("{\"read_roots\": [\"a\"], \""), "write_roots");
        VERIFY_CONTAINS(words("{\"presets\": [\"user_temp\", \""), "system_runtime");
        QCOMPARE(words("{\"read_roots\": [{\"path\": \"a\", \""), "path note");
        QCOMPARE(words("{\"read_roots\": [\""), "");
    }

    void splitsListsAsAShellWould() {
        const std::vector<std::string> items{"a b", "", "it's", "-x", "c\\d"};
        QCOMPARE(splitListItems(QString::fromStdString(shellJoin(items))), items);
        QCOMPARE(joinText(splitListItems(" one  \"two three\"x "), "|"), "one|two threex");
    }
};

GRANTSCOPE_TEST(ToolchainSourceTest)
#include "toolchain_source_test.moc"
