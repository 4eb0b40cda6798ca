#include "engine/review/advice/advice_lists.h"

#include "engine/base/json.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"

namespace grantscope {

const AdviceLists& adviceLists() {
    static const AdviceLists lists = [] {
        using Words = std::vector<std::string>;
        const Json data = Json::parse(resource("policy/advice.json"), nullptr, true, true);
        AdviceLists read{.incidental = "^(?:" + joinText(data.at("incidental").get<Words>(), "|") + ')',
                         .shellPlaces = data.at("shell").get<Words>(),
                         .shellRunners = data.at("shell_runners").get<Words>(),
                         .commandingSockets = joinText(data.at("commanding_sockets").get<Words>(), "|"),
                         .projectTops = data.at("project_tops").get<std::map<std::string, std::string>>(),
                         .installers = data.at("installers").get<std::string>()};
        for (const Json& cause : data.at("causes"))
            read.failures.push_back({cause.value("output", ""), cause.value("command", ""),
                                     cause.value("always", false), cause.value("landlock", false),
                                     cause.at("say").get<std::string>()});
        return read;
    }();
    return lists;
}

} // namespace grantscope
