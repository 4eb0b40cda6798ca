#include "engine/base/error.h"
#include "engine/base/json_edit.h"
#include "engine/base/paths.h"
#include "engine/dialects/editing/toml_settings.h"
#include "engine/dialects/sandboxes.h"
#include "tests/fuzz/readers.h"

#include <stdexcept>

namespace grantscope::test {
namespace {

// False if the dialect refuses the text, which it may do only with an Error.
bool exerciseDialect(const Machine& machine, const Dialect& dialect, std::string_view text) {
    const std::string file = joinPath(machine.home(), "input");
    try {
        const ForeignPolicyPtr policy = loadSandbox(machine, {.name = std::string(dialect.name),
                                                              .file = file,
                                                              .alone = true,
                                                              .drafts = {{file, std::string(text)}}});
        for (const std::string& path : policy->boundaries())
            for (const Access access : {Access::Read, Access::Write})
                if (const Decision decision = policy->decide(path, access);
                    decision.message.empty() || decision.verdict != policy->judge(path, access).verdict())
                    throw std::logic_error("broken promise: a decision explains its ruling");
        return policy->starts();
    } catch (const Error&) {
        return false;
    }
}

// An edit may refuse, but what it gives holds the new value.
void exerciseSettingsEdits(const std::string& text) {
    const auto check = [](const std::function<std::string()>& edit,
                          Setting (*parse)(std::string_view, const std::string&)) {
        std::string edited;
        try {
            edited = edit();
        } catch (const InputError&) {
            return;
        }
        if (!parse(edited, "input").isTrue("permissions.added"))
            throw std::logic_error("broken promise: an edit sets its value");
    };
    check(
        [&text] {
            JsonEditor editor(text, "input");
            editor.merge({{"permissions", {{"added", true}}}});
            return editor.text();
        },
        parseJsonSettings);
    check(
        [&text] {
            return withTomlEntries(text, "input", {"permissions"}, {{"added", "true"}});
        },
        parseTomlSettings);
}

} // namespace

bool exerciseSandboxSettings(std::string_view text) {
    static const ScratchDirectory home("grantscope-fuzz");
    static const Machine machine({{"HOME", home.path()}, {"PATH", home.path()}},
                                 parentPath(home.write("project/.env", "")));
    dialectOfFile("/input", text);
    exerciseSettingsEdits(std::string(text));
    bool accepted = false;
    for (const Dialect& dialect : dialects())
        accepted = exerciseDialect(machine, dialect, text) || accepted;
    return accepted;
}

} // namespace grantscope::test
