#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/support/local_server.h"
#include "tests/support/test.h"

#include <algorithm>
#include <fmt/format.h>

using namespace grantscope;
using namespace grantscope::test;

namespace {

/// A real tool, its settings with a dummy password, and a registry on loopback. See
/// package_managers/README.md.
class ToolAndRegistry : public SyntheticHome {
public:
    static constexpr const char* password = "dummy7Qx2Lm9Vb4Tz8Kc";

    static constexpr const char* registry = "registry.test";

    explicit ToolAndRegistry(const std::string& tool) : site_(makeDirectory(outside() + "/site")) {
        const std::string certificate = outside() + "/registry.pem";
        shell(fmt::format(R"(
            cp {0}/*.sh .; mkdir ~/certs
            key='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
            $key -subj /CN=authority -addext keyUsage=keyCertSign -keyout ~/../ca.key -out ~/certs/ca.pem
            $key -subj /CN={2} -CA ~/certs/ca.pem -CAkey ~/../ca.key -addext basicConstraints=CA:FALSE \
                -addext subjectAltName=DNS:{2} -keyout {1} -out ~/../registry.crt
            cat ~/../registry.crt >>{1})",
                          shellQuote(sourceFile("tests/sandbox/package_managers")), shellQuote(certificate),
                          registry));
        server_.emplace(site_, "127.0.0.1", certificate);
        prelude_ = fmt::format("set -e; REGISTRY={} CA=~/certs/ca.pem; . ./{}.sh; ", registry, tool);
        settings =
            shell(fmt::format("{}PASSWORD={}; (cd {}; publish) >&2; configure; printf %s \"$settings\"",
                              prelude_, password, shellQuote(site_)));
        environment["https_proxy"] = server_->url("");
        if (const std::string trusts = shell(prelude_ + "printf %s \"$trusts\""); !trusts.empty())
            environment[trusts.substr(0, trusts.find('='))] = trusts.substr(trusts.find('=') + 1);
    }

    std::string settings;

    CapturedProcess fetchOnline(std::vector<std::string> flags = {}) const {
        flags.insert(flags.end(), {"--allow-host", registry});
        return run(prelude_ + "fetch ''", std::move(flags));
    }
    CapturedProcess fetchOffline() const { return run(prelude_ + "fetch offline"); }

    void requirePassword() const { write(site_ + "/.password", password); }

    bool registryGotPassword() const {
        const QByteArray basic = (QByteArray("builder:") + password).toBase64();
        return containsText(server_->requests(), password) ||
               containsText(server_->requests(), basic.toStdString());
    }

    /// All of home but the workspace and Grantscope's own state.
    std::string hostsFiles() const {
        return shell("cd; mkdir -p .local/state; find . \\( -path ./project -o -path ./.local/state \\) "
                     "-prune -o -print "
                     "-type f -exec cat {} \\;");
    }

private:
    std::string site_;
    std::optional<LocalServer> server_;
    std::string prelude_;
};

} // namespace

#define VERIFY_FETCHES(process)                                                                              \
    do {                                                                                                     \
        const CapturedProcess fetched_ = (process);                                                          \
        QVERIFY2(fetched_.exitCode == 0 && fetched_.output == "content\n",                                   \
                 (fetched_.output + fetched_.errors).c_str());                                               \
    } while (false)

class PackageManagersTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void installsByNameOverTls_data() {
        QTest::addColumn<QString>("programs");
        QTest::addColumn<bool>("isOptional");
        QTest::newRow("cargo") << "cargo" << false;
        QTest::newRow("go") << "go" << false;
        QTest::newRow("maven") << "java mvn" << true;
        QTest::newRow("gradle") << "java gradle" << true;
        QTest::newRow("npm") << "node npm" << false;
        QTest::newRow("pnpm") << "node pnpm" << false;
        QTest::newRow("yarn") << "node yarnpkg" << false;
        QTest::newRow("berry") << "node yarn-berry" << false;
        QTest::newRow("pip") << "" << false;
        QTest::newRow("uv") << "uv" << true;
        QTest::newRow("git") << "" << false;
    }

    void installsByNameOverTls() {
        QFETCH(QString, programs);
        QFETCH(bool, isOptional);
        const std::string tool = QTest::currentDataTag();
        const auto lendTo = [&programs](SyntheticHome& home) {
            return std::ranges::all_of(programs.split(' ', Qt::SkipEmptyParts), [&home](const QString& name) {
                return home.borrow(name.toStdString());
            });
        };
        // Making the scene takes some of the tool's own programs, such as Java's keytool.
        SyntheticHome empty;
        const bool found = lendTo(empty);
        if (!found && isOptional)
            QSKIP("the tool is not installed");
        REQUIRE_OR_SKIP(found, "the tool is not installed");
        ToolAndRegistry scene(tool);
        QVERIFY(lendTo(scene));
        if (tool == "cargo" && std::stoi(scene.shell("cargo --version | cut -d. -f2")) < 74)
            QSKIP("a registry with a password needs Cargo 1.74, and Debian 12's is older");
        const std::string before = scene.hostsFiles();
        const std::string settings = scene.read(scene.settings);
        VERIFY_FETCHES(scene.fetchOnline());
        const bool alwaysAsksItsIndex = tool == "pip";
        VERIFY_FETCHES(alwaysAsksItsIndex ? scene.fetchOnline() : scene.fetchOffline());

        QCOMPARE(scene.cli({"cache", "clear"}).exitCode, 0);
        scene.requirePassword();
        const CapturedProcess withCopy = scene.fetchOnline();
        QVERIFY(withCopy.exitCode != 0 && !scene.registryGotPassword());
        VERIFY_CONTAINS(withCopy.errors, "--grant " + scene.machine().abbreviate(scene.settings));
        VERIFY_FETCHES(scene.fetchOnline({"--grant", scene.settings}));
        QVERIFY(scene.registryGotPassword());
        QCOMPARE(scene.hostsFiles(), before);
        QCOMPARE(scene.read(scene.settings), settings);
    }
};

GRANTSCOPE_TEST(PackageManagersTest)
#include "package_managers_test.moc"
