#include "engine/cli/command.h"

#include "engine/actions/run_secrets.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/cli/completion.h"
#include "engine/cli/output.h"
#include "engine/policy/files/team_policy.h"

#include <CLI/CLI.hpp>

namespace grantscope::cli {

struct CommandLine::SharedOptions {
    PolicyOptions options;
    bool json = false;

    void addTo(CLI::App& command) {
        const std::string heading = "Policy options";
        const auto single = [&](const std::string& flag, std::string_view value, std::string_view help,
                                auto store) {
            return command.add_option_function<std::string>(flag, store, std::string(help))
                ->type_name(std::string(value))
                ->group(heading);
        };
        const auto repeated = [&](const std::string& flag, std::string_view value, std::string_view help,
                                  auto store) { single(flag, value, help, store)->trigger_on_parse(); };
        single("--workspace", "DIR", "The project's directory (default: the current one)",
               [this](const std::string& path) { options.workspace = path; });
        single("--policy", "FILE|NAME",
               "Use this file or team policy in place of your own; your denials still hold",
               [this](const std::string& file) {
                   options.policyFile = policyFileNamed(Machine::current(), file);
               });
        repeated("--preset", "NAME|FILE", "Use just the presets named this way; `none` for no preset",
                 [this](const std::string& name) { addPreset(name); });
        for (const EntryKind& kind : entryKinds())
            if (!kind.flag.empty())
                repeated("--" + std::string(kind.flag), kind.valueName(), kind.help,
                         [this, list = kind.list](const std::string& typed) {
                             options.entries.push_back({list, typed});
                         });
        repeated("--restrict", "FILE", "Narrow the policy to what this file admits too",
                 [this](const std::string& file) { options.restrictFiles.push_back(file); });
        repeated("--toolchain-spec", "FILE", "Add the providers of this specification",
                 [this](const std::string& file) { options.toolchainSpecs.push_back(file); });
        single("--platform", "linux|macos|windows", "Give the verdicts for this platform",
               [this](const std::string& name) { setPlatform(name); });
        single("--wall", "namespaces|landlock",
               "What confines a run; landlock is weaker, but works in containers",
               [this](const std::string& name) {
                   if (!(options.wall = wallNamed(name)))
                       throw Error("--wall is namespaces or landlock, not \"" + name + '"');
               });
        command.add_flag("--json", json, "Print JSON");
    }

    void addPreset(const std::string& name) {
        if (!options.presets)
            options.presets.emplace();
        if (name != "none")
            options.presets->push_back(name);
    }

    void setPlatform(const std::string& name) {
        const std::optional<Platform> platform = platformNamed(name);
        if (!platform)
            throw Error("--platform is linux, macos or windows, not \"" + name + '"');
        options.platform = *platform;
    }
};

CommandLine::CommandLine()
    : root_(std::make_unique<CLI::App>("Shows what a sandbox policy lets developer tools read, and why, and "
                                       "proves it by running them.",
                                       "grantscope")),
      shared_(std::make_unique<SharedOptions>()) {
    root_->set_version_flag("--version", "grantscope " GRANTSCOPE_VERSION);
    root_->require_subcommand(1);
    root_->get_formatter()->column_width(32);
}

CommandLine::~CommandLine() = default;

CLI::App& CommandLine::group(const std::string& name, const std::string& description) {
    const std::vector<CLI::App*> known =
        root_->get_subcommands([&name](CLI::App* app) { return app->get_name() == name; });
    return known.empty() ? *root_->add_subcommand(name, description)->require_subcommand(1) : *known.front();
}

CLI::App& CommandLine::add(CLI::App& parent, const std::string& name, const std::string& description,
                           Action action) {
    CLI::App& command = *parent.add_subcommand(name, description);
    // Added only to the command in use, which keeps start-up short.
    command.preparse_callback([this, &command, action = std::move(action)](std::size_t /*remaining*/) {
        shared_->addTo(command);
        chosen_ = action;
    });
    return command;
}

int CommandLine::run(int argc, char** argv) {
    const std::string first = argc > 1 ? argv[1] : "";
    const int failure = first == "run" ? exitRunFailure : exitBadInput;
    // A message may quote an argument. It may also be about a missing HOME, so it cannot ask for this
    // machine.
    const auto printFailure = [argc, argv](const std::string& message) {
        const std::string shown =
            withoutSecretsOf(Machine({{"HOME", "/home"}}, "/"), {argv + 1, argv + argc}, message);
        for (const std::string_view line : splitText(shown, '\n'))
            printNotice(line);
    };
    try {
        if (first == "--complete") {
            for (const std::string& offer : completeWords(*root_, {argv + 2, argv + argc}))
                printLine(offer);
            return exitYes;
        }
        // CLI11 would take words such as `[a,b]` apart, so those after the mark are kept from it.
        char** const end = argv + argc;
        const bool takesWords = first == "run" || first == "learn" || first == "explain" ||
                                (first == "census" && argc > 2 && std::string_view(argv[2]) == "add");
        char** const mark = takesWords ? std::find(argv, end, std::string_view("--")) : end;
        root_->parse(static_cast<int>(mark - argv), argv);
        const int status =
            chosen_({Machine::current(), shared_->options, shared_->json, {std::min(mark + 1, end), end}});
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
            throwSystemError("cannot write the output");
        return status;
    } catch (const CLI::Success& request) {
        return root_->exit(request);
    } catch (const CLI::ParseError& error) {
        std::string command = "grantscope";
        const CLI::App* reached = root_.get();
        for (; !reached->get_subcommands().empty(); command += ' ' + reached->get_name())
            reached = reached->get_subcommands().front();
        std::vector<std::string> choices;
        for (const CLI::App* choice : reached->get_subcommands({}))
            choices.push_back(choice->get_name());
        const std::vector<std::string> extra = reached->remaining();
        if (choices.empty())
            printFailure(error.what() + std::string(first == "run" && !extra.empty()
                                                        ? "; the command to run follows --"
                                                        : ""));
        else if (extra.empty() || extra.front().starts_with('-'))
            printNotice("give a command first: " + joinText(choices, ", "));
        else
            printFailure("unknown command \"" + extra.front() + '"' + didYouMean(extra.front(), choices));
        printNotice("see `" + command + " --help`");
    } catch (const std::exception& error) {
        printFailure(error.what());
    }
    return failure;
}

} // namespace grantscope::cli
