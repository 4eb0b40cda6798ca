#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

#include <algorithm>

using namespace grantscope;
using namespace grantscope::test;

// Configurations of Claude Code, srt, Codex and Bubblewrap, each with what the real program admitted.
class MeasuredCasesTest : public QObject {
    Q_OBJECT

    Json cases_ = Json::array();
    Json claudeCases_ = Json::array();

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
        const std::string config = "~/" + filled(measured["config_path"]);
        if (!measured["config"].is_null())
            scene.write(config, filled(measured["config"]));
        if (scene.options.name == "bwrap")
            scene.options.file = scene.path(config);
        const Json managed = measured.value("managed", Json::object());
        for (const auto& [name, text] : managed.items())
            scene.write(joinPath(scene.options.systemDirectory, "claude-code/" + name), filled(text));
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

    static std::string factOf(const ForeignPolicy& policy, std::string_view name) {
        const auto found = std::ranges::find(policy.facts(), name, &SandboxFact::name);
        return found != policy.facts().end() ? found->value : "";
    }

    static std::string outcomeOf(const Decision& decision) {
        return decision.reason == Reason::Asks         ? "asks"
               : decision.verdict == Verdict::Admitted ? "admitted"
                                                       : "refused";
    }

    // What we say that the recording contradicts, or nothing.
    static std::string contradictionOf(const ForeignPolicy& policy, const std::string& path,
                                       const Json& probe) {
        const Access access = probe["access"] == "write" ? Access::Write : Access::Read;
        const std::vector<ChannelDecision> channels = policy.decideByChannel(path, access);
        const Decision& own = channels.at(probe["channel"] == "shell" ? 0 : 1).decision;
        // A script that is asked about and then refused gets nothing, whatever the answer.
        if (outcomeOf(own) !=
            (probe.value("once_approved", "") == "refused" ? "refused" : probe.value("outcome", "")))
            return own.message;
        const std::string retry = factOf(policy, "Unsandboxed retry");
        const std::string retried = retry == "off"       ? outcomeOf(own)
                                    : retry == "unasked" ? outcomeOf(channels.back().decision)
                                                         : retry;
        if (probe.contains("retry") &&
            (probe["retry"] != retried || (retry == "unasked") != (channels.size() == 3)))
            return "The retry is " + retry;
        // A plain `cat` is also judged by the rules of the file tools, so it may be refused where a script is
        // not.
        if (const std::string widest = outcomeOf(policy.decide(path, access));
            probe.value("cat", "refused") != "refused" && probe["cat"] != widest)
            return "For cat, the widest verdict is " + widest;
        return {};
    }

    // srt was recorded at 0.0.78. In these three cases it has since closed some paths, which it must show.
    static bool isRefusedByPinnedSrt(const Json& measured, const Json& probe) {
        if (measured["id"] != "srt-brackets-literal" && measured["id"] != "srt-credentials" &&
            measured["id"] != "srt-mandatory")
            return false;
        SandboxScene scene("srt");
        setScene(scene, measured);
        scene.environment["PATH"] = defaultSearchPath;
        const std::string path = shellQuote(scene.path(probe["path"].get<std::string>()));
        const std::string attempt = probe["access"] == "write" ? "echo >>" + path : "cat " + path;
        return scene.borrowProgram() &&
               scene.runReal(scene.path("~/.srt-settings.json"), attempt + " || echo refused").output ==
                   "refused\n";
    }

private slots:
    void initTestCase() {
        const std::optional<std::string> file = sharedFile("data/other-sandboxes-measured.json");
        if (!file)
            QSKIP("the measured cases lie outside the project, and are not here");
        cases_ = Json::parse(readFile(*file, mebibyte));
        claudeCases_ = Json::parse(readFile(sharedFile("data/claude-code-measured.json").value(), mebibyte));
        keepHomesOutOfTmp();
    }

    void claudeCodeAgrees_data() {
        QTest::addColumn<int>("index");
        for (std::size_t index = 0; index < claudeCases_.size(); ++index)
            QTest::newRow(claudeCases_[index]["id"].get<std::string>().c_str()) << static_cast<int>(index);
    }

    void claudeCodeAgrees() {
        QFETCH(int, index);
        const Json& measured = claudeCases_[index];
        SandboxScene scene("claude-code");
        setScene(scene, measured);
        ForeignPolicyPtr policy = scene.load();
        // The recordings are of `claude -p`, which starts in `default` where a session would in `auto`.
        if (factOf(*policy, "Permission mode") == "auto, since none is set") {
            scene.options.mode = "default";
            policy = scene.load();
        }
        QCOMPARE(factOf(*policy, "Permission mode"), measured["mode"].get<std::string>());
        QVERIFY2(policy->starts(), scene.flaws(Flaw::Kind::DoesNotStart).c_str());
        std::string wrong;
        for (const Json& probe : measured["probes"])
            if (const std::string ours =
                    contradictionOf(*policy, scene.path(probe["path"].get<std::string>()), probe);
                !ours.empty())
                wrong.append(probe.dump()).append(" ").append(ours).append("\n");
        QVERIFY2(wrong.empty(), wrong.c_str());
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
            const bool admitted = decision.verdict == Verdict::Admitted;
            if (admitted != (probe["admitted"] == true && !lacking) &&
                (admitted || !isRefusedByPinnedSrt(measured, probe)))
                wrong.append(probe.dump()).append(" ").append(decision.message).append("\n");
        }
        QVERIFY2(wrong.empty(), wrong.c_str());
    }
};

GRANTSCOPE_TEST(MeasuredCasesTest)
#include "measured_cases_test.moc"
