#include "gui/review/exposure_tab.h"

#include "engine/policy/files/entries.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/item_views.h"
#include "model/common/text.h"
#include "model/review/home_search.h"

#include <QAction>
#include <QCheckBox>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QVBoxLayout>

namespace grantscope {
namespace {

std::string exposedPathAt(const QModelIndex& index) {
    return index.data(ExposureModel::PathRole).toByteArray().toStdString();
}

} // namespace

// A row stays if its whole path or one of its cells holds the text, or a row beneath it stays.
class ExposureTab::Filter : public QSortFilterProxyModel {
public:
    explicit Filter(QObject* parent) : QSortFilterProxyModel(parent) {
        setRecursiveFilteringEnabled(true);
        setFilterKeyColumn(-1);
        setFilterCaseSensitivity(Qt::CaseInsensitive);
    }

    void setWanted(const QString& text, bool readableOnly) {
        text_ = text;
        readableOnly_ = readableOnly;
        setFilterFixedString(text);
        invalidateRowsFilter();
    }

    const QString& text() const { return text_; }

protected:
    bool filterAcceptsRow(int row, const QModelIndex& parent) const override {
        const QModelIndex index = sourceModel()->index(row, 0, parent);
        if (readableOnly_ && !index.data(ExposureModel::ReadableRole).toBool())
            return false;
        return QSortFilterProxyModel::filterAcceptsRow(row, parent) ||
               index.data(ExposureModel::ShownPathRole).toString().contains(text_, Qt::CaseInsensitive);
    }

private:
    QString text_;
    bool readableOnly_ = false;
};

ExposureTab::ExposureTab(Session& session, DecisionPane& details)
    : ReviewTab(makeTree(tr("Exposure of your home")), "exposure", session, details),
      model_(new ExposureModel(session.asProblem(), this)), filter_(new Filter(this)),
      readableOnly_(new QCheckBox(tr("Readable only"))), searchNote_(new Label({}, Tone::Muted)) {
    filter_->setSourceModel(model_);
    setSelfFilteringModel(filter_, [this] { return static_cast<std::size_t>(model_->rowCount()); });
    setEmptyMessage({}, tr("Nothing in your home to show."));
    filterEdit()->setPlaceholderText(tr("Search your home"));
    sizeColumns(view(), {"", "*partly admitted", "its entries", "only some things inside are admitted",
                         "holds a token; package_manager_config"});
    searchNote_->setObjectName("exposureSearchNote");
    layout()->addWidget(searchNote_);
    searchNote_->hide();

    const auto applyFilter = [this] {
        filter_->setWanted(filterEdit()->text().trimmed(), readableOnly_->isChecked());
    };
    readableOnly_->setObjectName("readableOnly");
    connect(readableOnly_, &QCheckBox::toggled, this, applyFilter);
    addToBar(readableOnly_);
    typing_.setSingleShot(true);
    typing_.setInterval(200);
    connect(&typing_, &QTimer::timeout, this, &ExposureTab::search);
    connect(this, &FilteredView::filterChanged, this, [this, applyFilter] {
        applyFilter();
        searchJob_.cancel();
        searchNote_->hide();
        setSearching(!filter_->text().isEmpty());
        typing_.start();
    });

    grant_ = addRowAction("grantExposed", tr("Grant…"), [this] {
        const std::string path = exposedPathAt(current());
        const bool reads = this->session().view()->judge(path, Access::Read).admitted();
        emit grantRequested(path, reads ? Access::Write : Access::Read);
    });
    deny_ = addRowAction("denyExposed", tr("Deny"), [this] { denySelected(); });
}

QTreeView* ExposureTab::tree() const {
    return static_cast<QTreeView*>(view());
}

void ExposureTab::refresh() {
    model_->setPolicy(session().view());
}

void ExposureTab::search() {
    if (filter_->text().isEmpty() || !session().policy())
        return;
    searchJob_.start(
        [machine = session().machine(), text = filter_->text()](const std::stop_token& stop) {
            return searchHome(machine, text, stop);
        },
        [this, text = filter_->text()](const std::vector<std::string>& paths) {
            model_->listWaysTo(paths, [this, text, paths] {
                if (text != filter_->text())
                    return;
                for (const std::string& path : paths)
                    expandTo(path);
                setSearching(false);
                searchNote_->setText(
                    tr("These are the first %1 matches. Type more to narrow them.").arg(paths.size()));
                searchNote_->setVisible(paths.size() == homeSearchLimit);
            });
        },
        [this](const QString& failure) {
            setSearching(false);
            searchNote_->setText(tr("The search failed: %1").arg(failure));
            searchNote_->show();
        });
}

QModelIndex ExposureTab::expandTo(const std::string& path) {
    const QModelIndex index = filter_->mapFromSource(model_->indexOfPath(path));
    for (QModelIndex above = index.parent(); above.isValid(); above = above.parent())
        tree()->expand(above);
    return index;
}

void ExposureTab::goTo(const std::string& path) {
    filterEdit()->clear();
    readableOnly_->setChecked(false);
    refresh();
    model_->listWaysTo({path}, [this, path] {
        const QModelIndex index = expandTo(path);
        setCurrent(index);
        tree()->expand(index);
        tree()->scrollTo(index, QAbstractItemView::PositionAtCenter);
    });
    tree()->setFocus();
}

void ExposureTab::showCurrent() {
    const QModelIndexList rows = selectedRows();
    const auto readable = [](const QModelIndex& row) {
        return row.data(ExposureModel::ReadableRole).toBool();
    };
    grant_->setEnabled(current().isValid() && rows.size() == 1 && session().editable());
    deny_->setEnabled(std::ranges::any_of(rows, readable) && session().editable());
    if (current().isValid())
        details().showPath(exposedPathAt(current()), Access::Read);
}

void ExposureTab::denySelected() {
    std::vector<LayerEntry> denials;
    for (const QModelIndex& row : selectedRows())
        if (row.data(ExposureModel::ReadableRole).toBool())
            denials.push_back(denialOf(session().machine(), exposedPathAt(row)));
    session().addEntries(denials);
}

} // namespace grantscope
