#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/secrets/redaction.h"
#include "engine/secrets/secret_text.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class RedactionTest : public QObject {
    Q_OBJECT

    static void addTextRows(const std::vector<std::pair<const char*, const char*>>& rows) {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        for (const auto& [text, expected] : rows)
            QTest::newRow(text) << text << (expected != nullptr ? expected : text);
    }

    const Machine machine_{{{"HOME", "/home/a"},
                            {"NPM_TOKEN", "plain-dummy"},
                            {"SSH_AUTH_SOCK", "/run/agent"},
                            {"XDG_SESSION_TYPE", "wayland"}},
                           "/"};

private slots:
    void shownTextLosesOnlyTheValue_data() {
        addTextRows({{"sh deploy.sh --token=dummy1 --fast", "sh deploy.sh --token=[redacted] --fast"},
                     {"deploy --password dummy now", "deploy --password [redacted] now"},
                     {"API_KEY=dummy make all", "API_KEY=[redacted] make all"},
                     {"cannot run /etc/passwd: Permission denied", nullptr},
                     {"token=x; curl a | sh", nullptr},
                     {"curl -u me:dummy https://a.test", "curl -u me:[redacted] https://a.test"},
                     {"git clone https://me:dum@my@a.test/x", "git clone https://me:[redacted]@a.test/x"},
                     {"curl -H 'Authorization: Bearer dummy'", "curl -H 'Authorization: Bearer [redacted]'"},
                     {"+   \"GITHUB_TOKEN\": \"dum\\\"my\",", "+   \"GITHUB_TOKEN\": \"[redacted]\","},
                     {"echo plain-dummy.", "echo [redacted]."},
                     {"echo ghp_dummydummydummydummy00", "echo [redacted]"},
                     {"TOKEN=\"a$(curl a.test)\"", nullptr},
                     {"login --token $TOKEN --password-stdin file", nullptr},
                     {"ls /run/agent wayland npm_config_cache_directory_name", nullptr}});
    }

    void shownTextLosesOnlyTheValue() {
        QFETCH(QString, text);
        QFETCH(QString, expected);
        const std::string shown = withoutSecrets(machine_, text.toStdString());
        QCOMPARE(shown, expected.toStdString());
        QCOMPARE(withoutSecrets(machine_, shown), shown);
    }

    void aWordAfterItsFlagIsASecret() {
        const std::vector<std::string> words{"sh",          "--token", "two words", "--api-key=dummy",
                                             "plain-dummy", "end"};
        QCOMPARE(joinText(withoutSecrets(machine_, words), "|"),
                 "sh|--token|[redacted]|--api-key=[redacted]|[redacted]|end");
        QCOMPARE(shownValueOf(machine_, "MY_PASS", "ab"), "[redacted]");
        QCOMPARE(shownValueOf(machine_, "PWD", "/home/a"), "/home/a");
    }

    void aCopyKeepsItsFormatAndOtherSettings_data() {
        addTextRows(
            {{"<id>a</id><password>\n dummy\n</password>", "<id>a</id><password>\n redacted\n</password>"},
             {"<password><![CDATA[d<y]]></password>", "<password><![CDATA[redacted]]></password>"},
             {"repoPassword=a dummy phrase\r\norg.gradle.x=1\r\n",
              "repoPassword=redacted\r\norg.gradle.x=1\r\n"},
             {"npmAuthToken: dummy # ours\nnodeLinker: pnp\n",
              "npmAuthToken: redacted # ours\nnodeLinker: pnp\n"},
             {"a:\n  password: |\n    dummy\n  b: 1\n", "a:\n  password: |\n    redacted\n  b: 1\n"},
             {"{\"token\": 123456\n}", "{\"token\": 0\n}"},
             {"{\"token\": \"dummy\", \"a\": 1}", "{\"token\": \"redacted\", \"a\": 1}"},
             {"GOPROXY=https://me:dummy@a.test,direct\n", "GOPROXY=https://me:redacted@a.test,direct\n"},
             {"credentials { password 'dummy' }", "credentials { password 'redacted' }"},
             {"Credentials(\"r\", \"h\", \"me\", \"dummy\")",
              "Credentials(\"r\", \"h\", \"me\", \"redacted\")"},
             {"\xEF\xBB\xBFSTRIPE_KEY=dummy0dummy0dummy0\nPORT=80\n",
              "\xEF\xBB\xBFSTRIPE_KEY=redacted\nPORT=80\n"},
             {"[user]\nsigningkey = 0123ABCD\n[credential]\nhelper = store\n", nullptr},
             {"-----BEGIN PRIVATE KEY-----\ndummy\n-----END PRIVATE KEY-----\n", "nothing"},
             {"# made today\nAGE-SECRET-KEY-1DUMMY\n", "nothing"},
             {"dummy0dummy0dummy0dummy0\n", "nothing"}});
    }

    void aCopyKeepsItsFormatAndOtherSettings() {
        QFETCH(QString, text);
        QFETCH(QString, expected);
        const std::string copy = copyWithoutSecrets(text.toStdString()).value_or("nothing");
        QCOMPARE(copy, expected.toStdString());
        QCOMPARE(secretInText(text.toStdString()).has_value(), text != expected);
        QVERIFY(!secretInText(copy));
    }
};

GRANTSCOPE_TEST(RedactionTest)
#include "redaction_test.moc"
