#include "model/session.h"

#include "model/common/text.h"

namespace grantscope {

class Session::OptionsCommand : public QUndoCommand {
public:
    OptionsCommand(Session& session, const QString& description, PolicyOptions before)
        : QUndoCommand(description), session_(session), before_(std::move(before)), after_(session.wanted_) {}

    void undo() override { apply(before_); }
    void redo() override { apply(after_); }

private:
    void apply(const PolicyOptions& options) {
        if (std::exchange(session_.wanted_, options) != options)
            session_.reload();
    }

    Session& session_;
    PolicyOptions before_;
    PolicyOptions after_;
};

Session::Session(Host host, PolicyOptions options, QObject* parent) : QObject(parent), host_(host) {
    switchTo(std::move(host), std::move(options));
}

void Session::switchTo(Host host, PolicyOptions options) {
    host_ = std::move(host);
    wanted_ = std::move(options);
    wanted_.entrySource = unsavedSource;
    loaded_ = {.entrySource = wanted_.entrySource};
    undoStack_.clear();
    reload();
}

void Session::load(std::function<void()> accepted) {
    job_.start([host = host_,
                options = wanted_](const std::stop_token& /*stop*/) { return loadPolicy(host, options); },
               [this, accepted = std::move(accepted)](PolicyPtr policy) {
                   if (accepted)
                       accepted();
                   adopt(std::move(policy));
               },
               [this](const QString& message) {
                   wanted_ = loaded_;
                   if (!policy_ || policy_->host().home() != host_.home())
                       loadPresetsAlone();
                   emit problem(message);
               });
}

// Something to inspect. A run reads the files again, and so still fails on what is wrong in them.
void Session::loadPresetsAlone() {
    job_.start(
        [host = host_](const std::stop_token& /*stop*/) {
            return std::make_shared<const Policy>(PolicyInputs{
                .host = host, .workspace = realPath(host.currentDirectory()), .presets = builtInPresets()});
        },
        [this](PolicyPtr policy) { adopt(std::move(policy)); });
}

void Session::adopt(PolicyPtr policy) {
    loaded_ = wanted_;
    policy_ = std::move(policy);
    emit policyChanged();
}

void Session::reload() {
    load({});
}

void Session::change(const QString& description, PolicyOptions options) {
    if (std::exchange(wanted_, std::move(options)) == wanted_)
        return;
    load([this, description] { undoStack_.push(new OptionsCommand(*this, description, loaded_)); });
}

void Session::addEntry(const LayerEntry& entry) {
    PolicyOptions next = wanted_;
    if (std::ranges::find(next.entries, entry) == next.entries.end())
        next.entries.push_back(entry);
    change((entry.list == RootList::Deny ? tr("deny %1") : tr("grant %1")).arg(displayText(entry.path)),
           std::move(next));
}

void Session::removeEntry(const LayerEntry& entry) {
    PolicyOptions next = wanted_;
    std::erase(next.entries, entry);
    change(tr("remove %1").arg(displayText(entry.path)), std::move(next));
}

void Session::setPresetEnabled(const std::string& nameOrFile, bool enabled) {
    PolicyOptions next = wanted_;
    if (!next.presets) {
        next.presets.emplace();
        for (const Preset& preset : policy_ ? policy_->inputs().presets : builtInPresets())
            next.presets->push_back(preset.file.empty() ? preset.name : preset.file);
    }
    std::erase(*next.presets, nameOrFile);
    if (enabled)
        next.presets->push_back(nameOrFile);
    change((enabled ? tr("switch on %1") : tr("switch off %1")).arg(displayText(nameOrFile)),
           std::move(next));
}

void Session::setWorkspace(const std::string& directory) {
    PolicyOptions next = wanted_;
    next.workspace = directory;
    change(tr("choose the workspace"), std::move(next));
}

void Session::setPolicyFile(const std::optional<std::string>& file) {
    PolicyOptions next = wanted_;
    next.policyFile = file;
    next.presets.reset(); // so that the file's own choice shows
    change(file ? tr("open %1").arg(displayPath(host_, *file)) : tr("close the policy file"),
           std::move(next));
}

} // namespace grantscope
