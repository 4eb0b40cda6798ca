#include "model/review/exposure_model.h"

#include "engine/base/paths.h"
#include "engine/policy/policy.h"
#include "engine/review/exposure.h"
#include "model/common/text.h"

namespace grantscope {
namespace {

// Directories first, then by name in any case.
std::string orderOfEntry(bool directory, std::string_view name) {
    std::string order(directory ? "0" : "1");
    for (const char c : name)
        order += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return order.append(1, '\0').append(name);
}

// Of the entries of these directories, and no deeper.
Inventory inventoryOfEntries(const PolicyView& policy, const std::set<std::string>& directories,
                             const std::stop_token& stop) {
    std::set<std::string> listed;
    for (const std::string& directory : directories)
        for (std::string path = realPath(directory); listed.insert(path).second;)
            path = parentPath(path);
    InventoryScope scope = scopeOf(policy);
    scope.interestIn = [&listed](const std::string& real) {
        return listed.contains(parentPath(real)) ? Interest::Some : Interest::None;
    };
    return takeInventory(policy.machine(), scope, untilStopped(stop));
}

// What to say beside each real path in the directory that is a secret or a gap within the policy's reach.
std::map<std::string, std::pair<std::string, Tone>>
findingsIn(const std::string& real, const PolicyView& policy, const Inventory& inventory) {
    std::map<std::string, std::pair<std::string, Tone>> found;
    for (const SecretGap& gap : inventory.gaps)
        if (parentPath(gap.path) == real && gapMatters(policy, gap))
            found[gap.path] = {"could not be examined", Tone::Warning};
    for (const Secret& secret : inventory.secrets)
        if (parentPath(secret.path) == real && reachOf(policy, secret).openness == Openness::Exposed)
            found[secret.path] = secret.certainty == Certainty::Holds
                                     ? std::pair("holds " + secret.holds, Tone::Bad)
                                     : std::pair("may hold " + secret.holds, Tone::Plain);
    return found;
}

} // namespace

void ExposureModel::setPolicy(PolicyViewPtr policy) {
    if (!policy_ || policy_->machine().home() != policy->machine().home()) {
        beginResetModel();
        root_ = {.entry = {.directory = true}, .asked = true};
        wanted_.clear();
        endResetModel();
    }
    policy_ = std::move(policy);
    askAgain(root_);
    listWanted();
}

void ExposureModel::askAgain(const Node& node) {
    if (node.asked)
        wanted_.insert(pathOf(node));
    for (const std::unique_ptr<Node>& child : node.children)
        askAgain(*child);
}

std::vector<ExposureModel::Entry> ExposureModel::judgeEntries(const PolicyView& policy,
                                                              const std::string& directory,
                                                              const Inventory& inventory,
                                                              const std::stop_token& stop) {
    const std::string real = realPath(directory);
    const auto findings = findingsIn(real, policy, inventory);
    std::vector<Entry> entries;
    // The row of a directory that cannot be listed says so.
    for (const DirectoryEntry& found : tryListDirectory(directory).value_or(DirectoryEntries())) {
        if (stop.stop_requested())
            break;
        const std::string path = joinPath(directory, found.name);
        const bool link = found.kind == FileKind::Link;
        const Ruling read = policy.judge(path, Access::Read);
        const Reason write = policy.judge(path, Access::Write).reason;
        const bool entriesWritable =
            verdictOf(write) == Verdict::Refused && read.admitted() &&
            policy.reachAt(link ? realPath(path) : joinPath(real, found.name)) == Reach::Write;
        const bool isDirectory = (link ? targetKind(path) : found.kind) == FileKind::Directory;
        entries.push_back({.name = found.name,
                           .order = orderOfEntry(isDirectory, found.name),
                           .directory = isDirectory,
                           .link = link ? linkTarget(path) : std::nullopt,
                           .read = read.reason,
                           .write = write,
                           .entriesWritable = entriesWritable,
                           .source = read.rule != nullptr ? policy.machine().abbreviate(read.rule->source)
                                                          : std::string()});
        if (const auto finding = findings.find(joinPath(real, found.name)); finding != findings.end())
            std::tie(entries.back().finding, entries.back().findingTone) = finding->second;
    }
    std::ranges::sort(entries, {}, &Entry::order);
    return entries;
}

// Each start supersedes the one before, so it lists all that is still wanted.
void ExposureModel::listWanted() {
    job_.start(
        [policy = policy_, wanted = wanted_](const std::stop_token& stop) {
            const Inventory inventory = inventoryOfEntries(*policy, wanted, stop);
            Listings listings;
            for (const std::string& directory : wanted)
                if (!stop.stop_requested())
                    listings.emplace(directory, judgeEntries(*policy, directory, inventory, stop));
            return listings;
        },
        [this](Listings&& listings) {
            wanted_.clear();
            for (auto& [directory, entries] : listings)
                if (Node* node = find(directory))
                    merge(*node, std::move(entries));
            if (whenListed_)
                std::exchange(whenListed_, {})();
        },
        failed_);
}

void ExposureModel::merge(Node& node, std::vector<Entry> entries) {
    const QModelIndex parent = indexOf(node);
    std::vector<std::unique_ptr<Node>>& children = node.children;
    const auto count = [&children] { return static_cast<int>(children.size()); };
    const auto orderAt = [&children](int row) -> const std::string& {
        return children[static_cast<std::size_t>(row)]->entry.order;
    };
    node.asked = node.listed = true;
    int row = 0;
    for (auto entry = entries.begin(); entry != entries.end() || row < count();) {
        int kept = row;
        while (kept < count() && (entry == entries.end() || orderAt(kept) < entry->order))
            ++kept;
        const auto known = std::find_if(entry, entries.end(), [&](const Entry& next) {
            return row < count() && next.order >= orderAt(row);
        });
        if (kept > row) {
            beginRemoveRows(parent, row, kept - 1);
            children.erase(children.begin() + row, children.begin() + kept);
            endRemoveRows();
        } else if (known != entry) {
            std::vector<std::unique_ptr<Node>> fresh;
            for (; entry != known; ++entry)
                fresh.push_back(std::make_unique<Node>(Node{std::move(*entry), &node}));
            beginInsertRows(parent, row, row + static_cast<int>(fresh.size()) - 1);
            children.insert(children.begin() + row, std::move_iterator(fresh.begin()),
                            std::move_iterator(fresh.end()));
            endInsertRows();
            row += static_cast<int>(fresh.size());
        } else {
            children[static_cast<std::size_t>(row++)]->entry = std::move(*entry++);
        }
    }
    if (count() > 0)
        emit dataChanged(index(0, 0, parent), index(count() - 1, ColumnCount - 1, parent));
}

void ExposureModel::listWaysTo(const std::vector<std::string>& paths, std::function<void()> listed) {
    const std::string& home = policy_->machine().home();
    for (const std::string& path : paths)
        for (std::string above = parentPath(path); isWithin(above, home); above = parentPath(above))
            wanted_.insert(above);
    whenListed_ = std::move(listed);
    listWanted();
}

QModelIndex ExposureModel::indexOfPath(const std::string& path) {
    const Node* parent =
        isWithin(parentPath(path), policy_->machine().home()) ? find(parentPath(path)) : nullptr;
    for (const bool directory : {true, false})
        if (const Node* node = parent != nullptr ? childOf(*parent, baseName(path), directory) : nullptr)
            return indexOf(*node);
    return {};
}

ExposureModel::Node* ExposureModel::childOf(const Node& node, std::string_view name, bool directory) {
    const std::string order = orderOfEntry(directory, name);
    const auto child = std::ranges::lower_bound(node.children, order, {}, orderOf);
    return child != node.children.end() && (*child)->entry.order == order ? child->get() : nullptr;
}

ExposureModel::Node* ExposureModel::find(const std::string& directory) {
    Node* node = &root_;
    for (const std::string_view name :
         pathComponents(std::string_view(directory).substr(policy_->machine().home().size())))
        if (node != nullptr)
            node = childOf(*node, name, true);
    return node;
}

const ExposureModel::Node& ExposureModel::nodeAt(const QModelIndex& index) const {
    return index.isValid() ? *static_cast<const Node*>(index.internalPointer()) : root_;
}

QModelIndex ExposureModel::indexOf(const Node& node) const {
    if (node.parent == nullptr)
        return {};
    const std::vector<std::unique_ptr<Node>>& siblings = node.parent->children;
    const auto place = std::ranges::lower_bound(siblings, node.entry.order, {}, orderOf);
    return createIndex(static_cast<int>(place - siblings.begin()), 0, &node);
}

std::string ExposureModel::pathOf(const Node& node) const {
    return node.parent == nullptr ? policy_->machine().home()
                                  : joinPath(pathOf(*node.parent), node.entry.name);
}

QModelIndex ExposureModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent)
               ? createIndex(row, column, nodeAt(parent).children[static_cast<std::size_t>(row)].get())
               : QModelIndex();
}

QModelIndex ExposureModel::parent(const QModelIndex& child) const {
    return child.isValid() ? indexOf(*nodeAt(child).parent) : QModelIndex();
}

int ExposureModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : static_cast<int>(nodeAt(parent).children.size());
}

int ExposureModel::columnCount(const QModelIndex& /*parent*/) const {
    return ColumnCount;
}

bool ExposureModel::hasChildren(const QModelIndex& parent) const {
    const Node& node = nodeAt(parent);
    return parent.column() <= 0 && node.entry.directory && (!node.listed || !node.children.empty());
}

bool ExposureModel::canFetchMore(const QModelIndex& parent) const {
    return nodeAt(parent).entry.directory && !nodeAt(parent).asked;
}

void ExposureModel::fetchMore(const QModelIndex& parent) {
    if (!canFetchMore(parent))
        return;
    static_cast<Node*>(parent.internalPointer())->asked = true;
    wanted_.insert(pathOf(nodeAt(parent)));
    listWanted();
}

Cell ExposureModel::cell(const Entry& entry, int column) {
    switch (column) {
    case Name:
        return {displayText(entry.name) + (entry.link        ? " → " + displayText(*entry.link)
                                           : entry.directory ? "/"
                                                             : "")};
    case Read:
        return verdictCell(entry.read);
    case Write:
        if (entry.write == Reason::Asks)
            return {tr("asks first"), Tone::Muted};
        if (entry.entriesWritable || verdictOf(entry.write) == Verdict::Partial)
            return {tr("its entries"), Tone::Warning};
        if (verdictOf(entry.write) == Verdict::Admitted)
            return {tr("writable"), Tone::Warning};
        return {.text = QStringLiteral("–"), .tone = Tone::Muted, .toolTip = tr("Not writable")};
    case Why:
        return reasonCell(entry.read);
    default:
        if (!entry.finding.empty())
            return proseCell(tr("%1; %2").arg(displayText(entry.finding), displayText(entry.source)),
                             entry.findingTone);
        return {displayText(entry.source), Tone::Muted};
    }
}

QVariant ExposureModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Node& node = nodeAt(index);
    if (role == PathRole)
        return QByteArray::fromStdString(pathOf(node));
    if (role == ShownPathRole)
        return displayPath(policy_->machine(), pathOf(node));
    if (role == ReadableRole)
        return verdictOf(node.entry.read) != Verdict::Refused;
    return cell(node.entry, index.column()).data(role);
}

QVariant ExposureModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return QStringList{tr("In your home"), tr("Read"), tr("Write"), tr("Why"), tr("From")}.value(section);
}

} // namespace grantscope
