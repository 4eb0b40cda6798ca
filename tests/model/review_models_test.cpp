#include "engine/actions/policy_store.h"
#include "model/common/job_queue.h"
#include "model/review/exposure_model.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

#include <QAbstractItemModelTester>

using namespace grantscope;
using namespace grantscope::test;

class ReviewModelsTest : public QObject {
    Q_OBJECT

    static QString names(const ExposureModel& model, const QModelIndex& parent = {}) {
        QStringList shown;
        for (int row = 0; row < model.rowCount(parent); ++row)
            shown << model.index(row, 0, parent).data().toString();
        return shown.join(' ');
    }

private slots:
    void exposureListsOnlyWhatIsOpened() {
        const SyntheticHome home;
        home.write("~/a/b/c");
        home.link("~/a/loop", "..");
        ExposureModel model([](const QString& failure) { QFAIL(qPrintable(failure)); }, nullptr);
        model.setPolicy(home.policy());
        QTRY_COMPARE(names(model), "a/ project/");
        QCOMPARE(names(model, model.index(0, 0)), "");
        model.fetchMore(model.index(0, 0));
        QTRY_COMPARE(names(model, model.index(0, 0)), "b/ loop → ..");
    }

    void exposureMergesChangesOnDisk() {
        const SyntheticHome home;
        for (const char* file : {"~/a/x", "~/c/x", "~/d", "~/f", "~/z"})
            home.write(file);
        ExposureModel model([](const QString& failure) { QFAIL(qPrintable(failure)); }, nullptr);
        const QAbstractItemModelTester tester(&model);
        model.setPolicy(home.policy());
        QTRY_COMPARE(names(model), "a/ c/ project/ d f z");
        const QPersistentModelIndex kept = model.index(1, ExposureModel::Read);
        home.shell("cd; rm -r a d z; mkdir b d; touch a e g \"$(printf 'h\\n\\351')\"");
        model.setPolicy(home.policy(withRoots(RootList::Read, {"~/c"})));
        QTRY_COMPARE(names(model), "b/ c/ d/ project/ a e f g h\\n\\xe9");
        QCOMPARE(kept.data().toString(), "admitted");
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
