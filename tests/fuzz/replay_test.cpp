#include "engine/base/files.h"
#include "tests/fuzz/readers.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class ReplayTest : public QObject {
    Q_OBJECT

private slots:
    void keepsItsPromises_data() {
        QTest::addColumn<QString>("reader");
        QTest::addColumn<QString>("name");
        const std::string inputs = sourceFile("tests/fuzz/inputs");
        for (const DirectoryEntry& reader : listDirectory(inputs))
            for (const DirectoryEntry& input : listDirectory(inputs + '/' + reader.name))
                QTest::addRow("%s/%s", reader.name.c_str(), input.name.c_str())
                    << QString::fromStdString(reader.name) << QString::fromStdString(input.name);
    }
    void keepsItsPromises() {
        QFETCH(QString, reader);
        QFETCH(QString, name);
        const std::string bytes =
            readFile(sourceFile(("tests/fuzz/inputs/" + reader + '/' + name).toStdString()), mebibyte);
        try {
            const bool accepted = exerciseReader(reader.toStdString(), bytes);
            // A seed that its reader refuses would lead the fuzzer nowhere.
            QVERIFY(accepted || !name.startsWith("seed-"));
        } catch (const std::exception& finding) {
            QFAIL(finding.what());
        }
    }
};

GRANTSCOPE_TEST(ReplayTest)
#include "replay_test.moc"
