#include "engine/review/snapshot/snapshot_file.h"
#include "gui/snapshots/snapshots_dialog.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/compared_rows.h"
#include "tests/support/snapshot_team.h"

#include <QDateEdit>
#include <QTabWidget>

using namespace grantscope;
using namespace grantscope::test;

class SnapshotsDialogTest : public QObject {
    Q_OBJECT

    static std::string put(const SyntheticHome& home, const std::string& name,
                           const MachineSnapshot& snapshot) {
        return home.write("~/team/" + name, formatMachineSnapshot(snapshot));
    }

    static void open(WindowFixture& app, const std::vector<std::string>& files) {
        app.window.openFiles(files);
        waitUntil([&app] { return app.window.findChild<QDialog*>() != nullptr; }, "the dialog");
    }

private slots:
    void showsAFolderAndSavesItsPage() {
        const SyntheticHome home;
        put(home, "1.json", snapshotOfLaptop("first", daysAgo(1)));
        put(home, "2.json", snapshotOfLaptop("first", daysAgo(40), {"~/.netrc"}));
        put(home, "3.json", snapshotOfLaptop("second", daysAgo(2), {"~/.aws"}));
        home.write("~/team/cut.json", "{");
        home.write("~/team/other.json", "{}");
        WindowFixture app(home);
        open(app, {home.path("~/team")});
        QTRY_COMPARE(app.rows("machines").size(), 2);
        QVERIFY(
            app.rows("machines").first().startsWith("second@laptop | clear | 1 exposed | first snapshot"));
        QTRY_COMPARE(app.rows("machineFindings"), QStringList{"~/.aws | srt | exposed | a token"});
        QCOMPARE(*app.window.session().policy()->workspace(), home.workspace());
        QVERIFY(app.find<MessageBar>("skippedSnapshots")->text().contains("cut.json: not valid JSON"));

        app.selectRow("machines", "first@");
        app.find<QTabWidget>("machineTabs")->setCurrentIndex(1);
        QTRY_VERIFY(comparedRows(app, "machineChanges").join('\n').contains("~/.netrc | admitted"));
        app.find<QDateEdit>("changesSince")->setDate(QDate::currentDate());
        QTRY_VERIFY(app.row("machines", "first@").contains("no newer snapshot"));
        QVERIFY(app.find<QLabel>("machineTitle")->text().startsWith("first@laptop"));

        put(home, "4.json", snapshotOfLaptop("third", daysAgo(0)));
        app.trigger("readSnapshotsAgain");
        QTRY_COMPARE(app.rows("machines").size(), 3);
        app.find<SnapshotsDialog>()->savePage(home.path("~/page.html"));
        QTRY_VERIFY(app.find<MessageBar>("summaryOutcome")->text().startsWith("Saved"));
        VERIFY_CONTAINS(home.read("~/page.html"), "third@laptop");
        app.trigger("listSkippedSnapshots");
        QVERIFY(app.row("skippedFiles", "other.json").contains("not a snapshot"));
    }

    void twoFilesOpenAsADiffFromTheOlder() {
        const SyntheticHome home;
        WindowFixture app(home);
        open(app, {put(home, "new.json", snapshotOfLaptop("a", daysAgo(1), {"~/.ssh"})),
                   put(home, "old.json", snapshotOfLaptop("a", daysAgo(2)))});
        QTRY_VERIFY(comparedRows(app, "snapshotChanges").join('\n').contains("~/.ssh | refused | admitted"));
    }

    void theirTextIsNeverMarkup() {
        const SyntheticHome home;
        const std::string text = "<b>x</b>";
        MachineSnapshot snapshot = snapshotOfLaptop(text, daysAgo(1), {text});
        snapshot.sandboxes[1].title = snapshot.sandboxes[1].findings[0].message = text;
        snapshot.signOff = SignOff{text, text};
        WindowFixture app(home);
        open(app, {put(home, "a.json", snapshot)});
        QTRY_COMPARE(app.rows("machineFindings").size(), 1);
        const SnapshotsDialog* dialog = app.find<SnapshotsDialog>();
        QVERIFY(dialog->findChild<DecisionPane*>()->text().contains("<b>x</b>"));
        QStringList tips;
        for (const QLabel* label : dialog->findChildren<QLabel*>()) {
            QVERIFY(!label->text().contains("<b>") || label->textFormat() == Qt::PlainText);
            tips << label->toolTip();
        }
        for (const char* name : {"machines", "machineFindings"}) {
            const QAbstractItemModel* model = app.view(name)->model();
            for (int column = 0; column < model->columnCount(); ++column)
                tips << model->index(0, column).data(Qt::ToolTipRole).toString()
                     << model->headerData(column, Qt::Horizontal, Qt::ToolTipRole).toString();
        }
        QVERIFY(tips.join(' ').contains("&lt;b&gt;") && !tips.join(' ').contains("<b>"));
    }
};

GRANTSCOPE_TEST(SnapshotsDialogTest)
#include "snapshots_dialog_test.moc"
