#include "engine/cli/completion.h"

#include "engine/base/text.h"
#include "engine/policy/files/preset.h"
#include "engine/review/ceiling/ceiling.h"

#include <CLI/CLI.hpp>
#include <algorithm>

namespace grantscope::cli {
namespace {

std::vector<std::string> offersForValue(const CLI::Option& option) {
    if (option.check_lname("preset"))
        return availablePresetNames(Machine::current());
    if (option.check_lname("within")) {
        std::vector<std::string> names;
        std::ranges::transform(readyCeilings(), std::back_inserter(names), &ReadyCeiling::name);
        return names;
    }
    const std::string choices = option.get_type_name();
    if (choices.find('|') == std::string::npos ||
        std::isupper(static_cast<unsigned char>(choices.front())) != 0)
        return {};
    const std::vector<std::string_view> words = splitText(choices, '|');
    return {words.begin(), words.end()};
}

std::vector<std::string> offersAfter(CLI::App& command, const std::string& previous,
                                     const std::string& current) {
    std::vector<std::string> offers;
    if (const CLI::Option* option = command.get_option_no_throw(previous);
        previous.starts_with('-') && option != nullptr && option->get_expected_min() > 0)
        return offersForValue(*option);
    for (const CLI::Option* option : command.get_options())
        for (const std::string& name : option->get_lnames())
            if (current.starts_with('-'))
                offers.push_back("--" + name);
    for (const CLI::App* inner : command.get_subcommands({}))
        offers.push_back(inner->get_name());
    return offers;
}

} // namespace

std::vector<std::string> completeWords(CLI::App& root, const std::vector<std::string>& words) {
    if (words.empty() || std::find(words.begin(), words.end() - 1, "--") != words.end() - 1)
        return {};
    // Parsing the command's name is what gives it the shared options.
    std::vector<std::string> path{"--help"};
    CLI::App* command = &root;
    for (auto word = words.begin(); word != words.end() - 1; ++word)
        for (CLI::App* inner :
             command->get_subcommands([&word](CLI::App* app) { return app->get_name() == *word; })) {
            command = inner;
            path.insert(path.begin() + 1, *word);
        }
    try {
        root.parse(path);
    } catch (const CLI::CallForHelp&) {
        std::vector<std::string> offers =
            offersAfter(*command, words.size() > 1 ? *(words.end() - 2) : "", words.back());
        std::erase_if(offers,
                      [&words](const std::string& offer) { return !offer.starts_with(words.back()); });
        return offers;
    }
    return {};
}

} // namespace grantscope::cli
