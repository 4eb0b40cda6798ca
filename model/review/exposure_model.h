#pragma once

#include "engine/policy/policy.h"
#include "engine/secrets/inventory.h"
#include "model/common/cell.h"
#include "model/common/job.h"

#include <QAbstractItemModel>
#include <set>

namespace grantscope {

/// The real home as a tree of verdicts. A directory is listed, in the background, when a view opens it.
class ExposureModel : public QAbstractItemModel {
public:
    enum Column { Name, Read, Write, Why, Source, ColumnCount };
    enum Role { PathRole = FirstFreeRole, ReadableRole, ShownPathRole };

    ExposureModel(Job::Failure failed, QObject* parent)
        : QAbstractItemModel(parent), failed_(std::move(failed)) {}

    /// Lists and judges every open directory again. Rows that remain keep their place in views.
    void setPolicy(PolicyViewPtr policy);

    /// Lists each directory on the way to these paths in home, and then calls `listed`, unless it is asked
    /// again.
    void listWaysTo(const std::vector<std::string>& paths, std::function<void()> listed);

    /// Invalid unless its directory has been listed.
    QModelIndex indexOfPath(const std::string& path);

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    bool hasChildren(const QModelIndex& parent = {}) const override;
    bool canFetchMore(const QModelIndex& parent) const override;
    void fetchMore(const QModelIndex& parent) override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Entry {
        std::string name;
        std::string order; ///< by which siblings are sorted
        bool directory = false;
        std::optional<std::string> link;
        Reason read = Reason::Unlisted;
        Reason write = Reason::Unlisted;
        bool entriesWritable = false; ///< though it takes no new ones
        std::string source;
        std::string finding; ///< such as `holds a token`, for a secret or a gap within reach
        Tone findingTone = Tone::Muted;
    };

    struct Node {
        Entry entry;
        Node* parent = nullptr;
        std::vector<std::unique_ptr<Node>> children;
        bool asked = false;
        bool listed = false;
    };

    using Listings = std::map<std::string, std::vector<Entry>>;

    static std::vector<Entry> judgeEntries(const PolicyView& policy, const std::string& directory,
                                           const Inventory& inventory, const std::stop_token& stop);
    static const std::string& orderOf(const std::unique_ptr<Node>& node) { return node->entry.order; }
    static Cell cell(const Entry& entry, int column);

    const Node& nodeAt(const QModelIndex& index) const;
    QModelIndex indexOf(const Node& node) const;
    std::string pathOf(const Node& node) const;
    static Node* childOf(const Node& node, std::string_view name, bool directory);
    Node* find(const std::string& directory);
    void askAgain(const Node& node);
    void listWanted();
    void merge(Node& node, std::vector<Entry> entries);

    Job::Failure failed_;
    PolicyViewPtr policy_;
    Node root_;
    std::set<std::string> wanted_;
    std::function<void()> whenListed_;
    Job job_;
};

} // namespace grantscope
