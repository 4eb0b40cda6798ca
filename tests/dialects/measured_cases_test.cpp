#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// Configurations of srt, Codex and Bubblewrap, each with what the real program admitted.
class MeasuredCasesTest : public QObject {
    Q_OBJECT

    Json cases_ = Json::array();

    static void setScene(SandboxScene& scene, const Json& measured) {
        const std::string tools = joinPath(scene.outside(), "tools");
        const auto filled = [&](const Json& text) {
            return replaceEvery(replaceEvery(text.get<std::string>(), "@HOME@", scene.home()), "@TOOLS@",
                                tools);
        };
        scene.environment["PATH"] = parentPath(scene.writeProgram(tools + "/bin/codex", ""));
        scene.directory = scene.makeDirectory("~/" + filled(measured["cwd"]));
        for (const Json& file : measured["files"]) {
            const std::string name = "~/" + filled(file);
            if (const std::size_t arrow = name.find(" -> "); arrow != std::string::npos)
                scene.link(name.substr(0, arrow), name.substr(arrow + 4));
            else
                name.ends_with('/') ? scene.makeDirectory(name) : scene.write(name);
        }
        const std::string config =
            scene.write("~/" + filled(measured["config_path"]), filled(measured["config"]));
        if (scene.options.name == "bwrap")
            scene.options.file = config;
        const Json others = measured.value("other_files", Json::object());
        for (const auto& [name, text] : others.items())
            scene.write((name.starts_with('/') ? scene.outside() : "~/") + name, filled(text));
        const Json variables = measured.value("env", Json::object());
        for (const auto& [name, value] : variables.items())
            scene.environment[name] = filled(value);
        if (const Json flags = measured.value("args", Json::array()); flags.size() == 2 && flags[0] == "-p")
            scene.options.profile = filled(flags[1]);
        else if (flags.size() == 2)
            scene.options.overrides = {filled(flags[1])};
    }

private slots:
    void initTestCase() {
        const std::optional<std::string> file = sharedFile("data/other-sandboxes-measured.json");
        if (!file)
            QSKIP("the measured cases lie outside the project, and are not here");
        cases_ = Json::parse(readFile(*file, mebibyte));
        keepHomesOutOfTmp();
    }

    void agrees_data() {
        QTest::addColumn<int>("index");
        for (std::size_t index = 0; index < cases_.size(); ++index)
            QTest::newRow(cases_[index]["id"].get<std::string>().c_str()) << static_cast<int>(index);
    }

    void agrees() {
        QFETCH(int, index);
        const Json& measured = cases_[index];
        SandboxScene scene(measured["tool"]);
        setScene(scene, measured);
        const ForeignPolicyPtr policy = scene.load();
        QVERIFY2(policy->starts() == measured["started"], scene.flaws(Flaw::Kind::DoesNotStart).c_str());
        std::string wrong;
        for (const Json& probe : measured["probes"]) {
            const std::string path = scene.path(probe["path"].get<std::string>());
            // It was measured on a machine that had this directory, which is not ours to make.
            const bool lacking = isWithin(path, "/tmp/claude") && fileKind("/tmp/claude") == FileKind::Absent;
            const Decision decision =
                policy->decide(path, probe["access"] == "write" ? Access::Write : Access::Read);
            if ((decision.verdict == Verdict::Admitted) != (probe["admitted"] == true && !lacking))
                wrong.append(probe.dump()).append(" ").append(decision.message).append("\n");
        }
        QVERIFY2(wrong.empty(), wrong.c_str());
    }
};

GRANTSCOPE_TEST(MeasuredCasesTest)
#include "measured_cases_test.moc"
