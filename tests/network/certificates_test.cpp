#include "engine/policy/variables/certificates.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// Real tools meet a company's authority in package_managers_test. This is about what else a variable must not
// open.
class CertificatesTest : public QObject {
    Q_OBJECT

    static constexpr const char* certificate =
        "-----BEGIN CERTIFICATE-----\r\nMIIB\r\n-----END CERTIFICATE-----\r\n";

    static bool admits(const SyntheticHome& home, const char* name, const PolicyOptions& options = {}) {
        return home.policy(options)->judge(home.path(name), Access::Read).admitted();
    }

private slots:
    void aVariableAdmitsItsCertificatesAndNothingElse() {
        SyntheticHome home;
        home.write("~/certs/ca.pem", certificate);
        home.write("~/certs/notes");
        home.write("~/certs/both.crt", std::string(certificate) + "-----BEGIN " + "PRIVATE KEY-----\n");
        QVERIFY(!admits(home, "~/certs/ca.pem"));
        for (const char* variable :
             {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"}) {
            for (const std::string name : {"~/certs/ca.pem", "~/certs/notes", "~/certs/both.crt"}) {
                home.environment[variable] = home.path(name);
                QCOMPARE(admits(home, name.c_str()), name == "~/certs/ca.pem");
            }
            home.environment.erase(variable);
        }
        home.environment["SSL_CERT_DIR"] = "/etc/ssl/certs:" + home.path("~/certs/");
        QVERIFY(admits(home, "~/certs/ca.pem") && !admits(home, "~/certs/notes") &&
                !admits(home, "~/certs/both.crt"));
        QVERIFY(!admits(home, "~/certs/ca.pem", {.entries = {{RootList::Deny, "~/certs"}}}));

        home.link("~/hashed/5ed36f99.0", "~/certs/ca.pem");
        home.environment["SSL_CERT_DIR"] = home.path("~/hashed");
        QVERIFY(admits(home, "~/hashed") && admits(home, "~/hashed/5ed36f99.0") &&
                !admits(home, "~/certs/notes"));
    }

    void aSettingCountsAsPeopleSaveIt() {
        SyntheticHome home;
        const std::string file = home.write("~/my certs/ca.pem", certificate);
        const std::vector<std::pair<const char*, std::string>> settings{
            {"~/.npmrc", "\xef\xbb\xbf"
                         "cafile=~/my certs/ca.pem\r\n"},
            {"~/.yarnrc.yml", "httpsCaFilePath: '" + file + "'\n"},
            {"~/.config/pip/pip.conf", "[global]\ncert: " + file + "\n"},
            {"~/.cargo/config.toml", "[http]\ncainfo = \"" + file + "\" # ours\n"},
            {"~/.gitconfig", "[http \"https://a.test\"]\n\tsslCAInfo = ~/my certs/ca.pem\n"}};
        for (const auto& [name, text] : settings) {
            home.write(name, text);
            QVERIFY2(admits(home, "~/my certs/ca.pem"), name);
            home.write(name, "");
            QVERIFY(!admits(home, "~/my certs/ca.pem"));
        }
    }

    void javaGetsItsTrustStoreAndNoOtherOption() {
        SyntheticHome home;
        home.environment["MAVEN_OPTS"] =
            "-Dtoken=dummy -Djavax.net.ssl.trustStore='/a b.p12' -Djavax.net.ssl.trustStorePassword=changeit";
        home.environment["GRADLE_OPTS"] =
            "-Djavax.net.ssl.trustStore=/c.p12  -Djavax.net.ssl.trustStorePassword=dummy";
        home.environment["JAVA_OPTS"] = "-Xmx1g";
        Environment ofRun{{"GRADLE_OPTS", "-Dours"}};
        QCOMPARE(passOnTrust(home.machine(), ofRun).size(), 1U);
        QVERIFY(ofRun ==
                Environment(
                    {{"GRADLE_OPTS", "-Dours -Djavax.net.ssl.trustStore=/c.p12"},
                     {"MAVEN_OPTS",
                      "-Djavax.net.ssl.trustStore='/a b.p12' -Djavax.net.ssl.trustStorePassword=changeit"}}));
        QCOMPARE(namedCertificates(home.machine()).front().path, "/a b.p12");
    }

    void aStoreWithAKeyIsNoTrustStore() {
        const SyntheticHome home;
        REQUIRE_OR_SKIP(findProgram(home.machine(), "openssl"), "openssl is not installed");
        home.shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a -keyout "
                   "key -out ca\n"
                   "openssl pkcs12 -export -in ca -nokeys -passout pass:changeit -out without\n"
                   "openssl pkcs12 -export -in ca -inkey key -passout pass:changeit -out with");
        QVERIFY(holdsOnlyCertificates(home.read("without")) && !holdsOnlyCertificates(home.read("with")));
    }
};

GRANTSCOPE_TEST(CertificatesTest)
#include "certificates_test.moc"
