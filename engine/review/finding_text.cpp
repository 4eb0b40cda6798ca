#include "engine/review/lint.h"

#include <algorithm>
#include <map>

namespace grantscope {

std::string checkWords(std::string_view check) {
    static const std::map<std::string_view, std::string_view> words{
        {"broad", "opens all of home"},
        {"cancelled", "the grant is cancelled"},
        {"does-not-start", "will not start here"},
        {"exposed-credential", "a credential is readable"},
        {"ignored", "not in force"},
        {"ignored-key", "a key is ignored"},
        {"later-matches", "covers today's matches"},
        {"malformed", "the file is skipped"},
        {"masked", "hidden only while it is not replaced"},
        {"matches-nothing", "matches nothing"},
        {"missing-specification", "a specification is missing"},
        {"no-effect", "has no effect"},
        {"project-override", "the project overrides you"},
        {"read-cancels-write", "cancels a write grant"},
        {"remark", "worth knowing"},
        {"rewritable", "a run can rewrite it"},
        {"secret-file", "a readable secret"},
        {"shadowed", "adds nothing"},
        {"split", "takes no new entries"},
        {"unenforceable", "nothing can run"},
        {"unenforced", "not hidden if it appears"},
        {"way-out", "a way out of the sandbox"},
        {"writable-cache", "a writable cache"}};
    const auto found = words.find(check);
    std::string text(found != words.end() ? found->second : check);
    std::ranges::replace(text, '-', ' ');
    return text;
}

Json toJson(const std::vector<Finding>& findings) {
    Json json = Json::array();
    for (const Finding& finding : findings) {
        json.push_back({{"severity", nameOf(finding.severity)},
                        {"check", finding.check},
                        {"path", finding.path},
                        {"source", finding.source},
                        {"message", finding.message}});
        if (finding.line > 0)
            json.back()["line"] = finding.line;
    }
    return json;
}

} // namespace grantscope
