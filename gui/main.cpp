#include "engine/base/error.h"
#include "engine/base/exec_array.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "gui/window/main_window.h"
#include "gui/window/quit_on_signal.h"
#include "model/common/text.h"

#include <QApplication>
#include <QCommandLineParser>
#include <cstdio>
#include <unistd.h>

namespace {

using namespace grantscope;

struct Arguments {
    PolicyOptions options;
    std::vector<std::string> optionWords; ///< as `grantscope` takes them
    std::vector<std::string> files;
    SandboxOptions sandbox;
};

void applyOption(const std::string& name, const std::string& value, PolicyOptions& options) {
    if (name == "workspace") {
        options.workspace = value;
    } else if (name == "policy") {
        options.policyFile = value;
    } else if (name == "preset") {
        options.presets = options.presets.value_or(std::vector<std::string>());
        if (value != "none")
            options.presets->push_back(value);
    } else if (name == "restrict") {
        options.restrictFiles.push_back(value);
    } else if (name == "toolchain-spec") {
        options.toolchainSpecs.push_back(value);
    } else if (name == "wall") {
        options.wall = wallNamed(value);
        if (!options.wall)
            throw Error("--wall is namespaces or landlock, not \"" + value + '"');
    } else if (name != "platform") {
        options.entries.push_back({std::ranges::find(entryKinds(), name, &EntryKind::flag)->list, value});
    } else if (const std::optional<Platform> platform = platformNamed(value)) {
        options.platform = *platform;
    } else {
        throw Error("--platform is linux, macos or windows, not \"" + value + '"');
    }
}

Arguments parseArguments(const Machine& machine, int argc, char** argv) {
    const QCoreApplication application(argc, argv); // help needs one, and no display
    QCommandLineParser parser;
    parser.setApplicationDescription("Shows what a sandbox policy lets developer tools read, and why.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("FILE",
                                 "A census report, policy, specification, snapshot or folder of snapshots; "
                                 "two reports or snapshots open as a diff.",
                                 "[FILE...]");
    QList<QCommandLineOption> options{
        {"workspace", "The project's directory.", "DIR"},
        {"policy", "Use this policy in place of your own; your denials still hold.", "FILE"},
        {"preset", "Use just the presets named this way.", "NAME|FILE"},
        {"restrict", "Narrow the policy to what this file admits too.", "FILE"},
        {"toolchain-spec", "Add the providers of this specification.", "FILE"},
        {"wall", "Confine runs by namespaces, or by the weaker landlock.", "NAME"},
        {"platform", "Give the verdicts for linux, macos or windows.", "NAME"}};
    for (const EntryKind& kind : entryKinds())
        if (!kind.flag.empty())
            options.emplace_back(displayText(kind.flag), displayText(kind.help) + '.',
                                 displayText(kind.valueName()));
    parser.addOptions(options);
    QStringList sandboxes;
    for (const Dialect& dialect : dialects())
        sandboxes << displayText(dialect.name);
    parser.addOption({"sandbox", "Inspect another sandbox's settings.", sandboxes.join('|')});
    parser.addOption({"json", "With no display, print the table as JSON."});
    if (!parser.parse(QCoreApplication::arguments()))
        throw Error(parser.errorText().toStdString());
    parser.process(application);

    Arguments arguments;
    for (const QCommandLineOption& option : std::as_const(options))
        for (const QString& value : parser.values(option)) {
            const std::string name = option.names().front().toStdString();
            applyOption(name, value.toStdString(), arguments.options);
            arguments.optionWords.insert(arguments.optionWords.end(), {"--" + name, value.toStdString()});
        }
    if (parser.isSet("sandbox")) {
        arguments.sandbox.name = dialectNamed(parser.value("sandbox").toStdString()).name;
        if (const std::optional<std::string> file = std::exchange(arguments.options.policyFile, {}))
            arguments.sandbox.file = machine.locate(*file);
        arguments.optionWords.insert(arguments.optionWords.end(), {"--sandbox", arguments.sandbox.name});
    }
    if (parser.isSet("json"))
        arguments.optionWords.emplace_back("--json");
    for (const QString& file : parser.positionalArguments())
        arguments.files.push_back(machine.locate(file.toStdString()));
    return arguments;
}

int complain(const std::exception& error) {
    std::fprintf(stderr, "grantscope-gui: %s\n", printableLines(error.what()).c_str());
    return 2;
}

std::vector<std::string> tableWords(const Arguments& arguments, const SortedFiles& files) {
    std::vector<std::string> words = arguments.optionWords;
    const auto pass = [&words](const char* flag, const std::vector<std::string>& values) {
        if (!values.empty())
            words.insert(words.end(), {flag, values.back()});
    };
    pass("--census", files.reports);
    pass("--policy", files.policies);
    for (const auto& [dialect, file] : files.sandboxes)
        pass("--policy", {file});
    pass("--preset", files.presets);
    pass("--workspace", files.directories);
    return words;
}

[[noreturn]] void printTableInstead(const Arguments& arguments, const char* why) {
    try {
        const SortedFiles files = sortFiles(arguments.files);
        std::vector<std::string> command{"table"};
        std::vector<std::string> words = tableWords(arguments, files);
        if (!files.snapshotFolders.empty()) {
            command = {"snapshot", "summary"};
            words.push_back(files.snapshotFolders.back());
        } else if (!files.snapshots.empty()) {
            command = {"snapshot", "diff"};
            words.insert(words.end(), files.snapshots.begin(), files.snapshots.end());
        }
        std::fprintf(stderr, "grantscope-gui: no window, because %s. This is `grantscope %s` instead.\n", why,
                     joinText(command, " ").c_str());
        command.insert(command.begin(), joinPath(parentPath(realPath("/proc/self/exe")), "grantscope"));
        command.insert(command.end(), words.begin(), words.end());
        ::execv(command.front().c_str(), execArray(command).data());
        throwSystemError(command.front());
    } catch (const std::exception& error) {
        ::_exit(complain(error));
    }
}

int showWindow(const Machine& machine, const Arguments& arguments, char* program) {
    if (!machine.variable("DISPLAY") && !machine.variable("WAYLAND_DISPLAY") &&
        !machine.variable("QT_QPA_PLATFORM"))
        printTableInstead(arguments, "there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)");
    // Qt aborts if it cannot reach the display that is named.
    static const Arguments* const given = &arguments;
    const QtMessageHandler usual =
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString&) {
            if (type == QtFatalMsg)
                printTableInstead(*given, "the display cannot be reached");
        });
    int argc = 1; // Qt would take --platform for its own
    const QApplication application(argc, &program);
    qInstallMessageHandler(usual);

    QuitOnSignal quitting;
    MainWindow window(machine, arguments.options);
    if (!arguments.sandbox.name.empty())
        window.showPolicyPage(arguments.sandbox);
    window.openFiles(arguments.files);
    window.show();
    return QApplication::exec();
}

} // namespace

int main(int argc, char** argv) {
    try {
        QCoreApplication::setApplicationName("grantscope-gui");
        QCoreApplication::setApplicationVersion(GRANTSCOPE_VERSION);
        QGuiApplication::setDesktopFileName("grantscope");
        const Machine machine = Machine::current();
        return showWindow(machine, parseArguments(machine, argc, argv), argv[0]);
    } catch (const std::exception& error) {
        return complain(error);
    }
}
