#include "engine/actions/policy_store.h"
#include "model/common/job_queue.h"
#include "model/policy/policy_table_model.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

#include <QAbstractItemModelTester>

using namespace grantscope;
using namespace grantscope::test;

class ReviewModelsTest : public QObject {
    Q_OBJECT

    static QString names(const PolicyTableModel& model) {
        QStringList shown;
        for (int row = 0; row < model.rowCount(); ++row)
            if (model.line(row).row->exists() && model.line(row).row->path != "/")
                shown << model.index(row, 0).data().toString();
        return shown.join(' ');
    }

private slots:
    void byFolderOnlyWhatIsOpenIsListedAndItFollowsTheDisk() {
        const SyntheticHome home;
        for (const char* file : {"~/a/b/c", "~/c/x", "~/d"})
            home.write(file);
        home.link("~/a/loop", "..");
        PolicyTableModel model([](const QString& failure) { QFAIL(qPrintable(failure)); }, nullptr);
        const QAbstractItemModelTester tester(&model);
        const auto show = [&model](const PolicyPtr& policy) {
            model.setSubject(inspect(policy), policy, std::make_shared<const CensusReport>());
        };
        model.setGrouping(Grouping::Folder);
        show(home.policy());
        QTRY_COMPARE(names(model), "~ a/ c/ project/ d");
        model.setOpen(1, true);
        QTRY_COMPARE(names(model), "~ a/ b/ loop/ c/ project/ d");
        home.shell("cd; rm -r a d; mkdir d; touch a \"$(printf 'h\\n\\351')\"");
        show(home.policy(withRoots(RootList::Read, {"~/c"})));
        QTRY_COMPARE(names(model), "~ c/ d/ project/ a h\\n\\xe9");
        QCOMPARE(model.index(1, PolicyTableModel::Read).data().toString(), "admitted");
    }

    void queuedSavesOutliveTheirQueue() {
        const SyntheticHome home;
        {
            const PolicyStore store(home.policy(), home.path(globalFileName));
            JobQueue saves;
            for (const char* path : {"/a", "/b", "/c"})
                saves.add(
                    [&store, path] {
                        return store.apply({.added = {{RootList::Read, path}}});
                    },
                    [](const PolicyEdit& /*done*/) {},
                    [](const QString& failure) { QFAIL(qPrintable(failure)); });
        }
        QCOMPARE(readLayer(home.path(globalFileName)).entries.size(), 3U);
    }
};

GRANTSCOPE_TEST(ReviewModelsTest)
#include "review_models_test.moc"
