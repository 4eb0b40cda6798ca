#include "gui/toolchains/outlines.h"

#include "engine/base/text.h"
#include "engine/toolchain/reference.h"
#include "model/common/text.h"
#include "model/toolchains/provider_table.h"

namespace grantscope {
namespace {

OutlineView::Line fixedLine(std::string_view text, Tone tone = Tone::Plain) {
    return {displayText(text), tone, true};
}

OutlineView::Line linkLine(const Machine& machine, const std::string& link, const std::string& target) {
    return fixedLine(link + " → " + machine.abbreviate(target));
}

std::string_view mountWords(MountKind kind) {
    switch (kind) {
    case MountKind::Mask:
        return "hidden";
    case MountKind::Split:
        return "no new entries";
    case MountKind::Temporary:
        return "its own";
    default:
        return nameOf(kind);
    }
}

} // namespace

QList<OutlineView::Part> outlineProvider(const Machine& machine, const Discovered& discovered) {
    const Provider& provider = *discovered.provider;
    OutlineView::Part head{displayText(provider.name), {{displayText(provider.description), Tone::Muted}}};
    head.lines.append({displaySentence(wordsFor(discovered.status)) +
                           (discovered.cause.empty() ? QString() : ": " + displayText(discovered.cause)),
                       toneOf(discovered.status)});
    for (const std::string& note : discovered.notes)
        head.lines.append({displaySentence(note), Tone::Warning});

    const std::string wanted = describeMarkers(provider.markers);
    OutlineView::Part markers{
        QObject::tr("Files that mark its projects"),
        {{wanted.empty() ? QObject::tr("None: it applies in every workspace") : displayText(wanted)}}};
    if (!discovered.markers.empty())
        markers.lines.append(
            {QObject::tr("Found %1").arg(displayText(joinText(discovered.markers, ", "))), Tone::Muted});
    OutlineView::Part roots{QObject::tr("Installations")};
    for (const RootSpec& spec : provider.roots) {
        const auto root = std::ranges::find(discovered.roots, spec.mount, &ToolchainRoot::mount);
        roots.lines << (root != discovered.roots.end()
                            ? linkLine(machine, spec.mountPoint(), root->path)
                            : fixedLine(spec.mountPoint() + ": not found", Tone::Warning));
    }
    OutlineView::Part exposedFacts{QObject::tr("Facts that a model is told")};
    OutlineView::Part facts{QObject::tr("Facts")};
    for (const Fact& fact : discovered.facts)
        (fact.exposed ? exposedFacts : facts).lines << fixedLine(fact.key + " = " + fact.value);
    OutlineView::Part tools{QObject::tr("Tools")};
    for (const Tool& tool : provider.tools)
        tools.lines << fixedLine(tool.role.empty() ? tool.name : tool.name + " (" + tool.role + ')',
                                 discovered.refusal(tool) ? Tone::Muted : Tone::Plain);
    const OutlineView::Part source{
        QObject::tr("Source"),
        {{provider.source.empty() ? QObject::tr("Not saved yet") : displayPath(machine, provider.source)},
         fixedLine("SHA-256 " + provider.sha256, Tone::Muted)}};
    return {head, markers, roots, exposedFacts, facts, tools, source};
}

QList<OutlineView::Part> outlinePlans(const Machine& machine, const Tool& tool,
                                      const ToolPreview::Plans& plans, bool usualToo) {
    OutlineView::Part commands{tool.commands.size() == 1 ? QObject::tr("Command") : QObject::tr("Commands")};
    if (!plans.tool) {
        for (const CommandSpec& command : tool.commands)
            commands.lines << fixedLine(commandSynopsis(tool, command), Tone::Muted);
        return {commands};
    }
    for (const std::vector<std::string>& argv : plans.tool->commands)
        commands.lines << fixedLine(shellJoin(argv));
    OutlineView::Part effects{
        QObject::tr("Effects"),
        {{displaySentence(describeEffects(tool) + ", as for any tool that starts a program")}}};
    for (const std::string& path : plans.tool->writes)
        effects.lines << fixedLine(path, Tone::Warning);

    // What the provider adds comes first; the rest is the same for every run.
    OutlineView::Part environment{QObject::tr("Environment")};
    OutlineView::Part usualEnvironment{QObject::tr("Environment of every run")};
    OutlineView::Part mounts{QObject::tr("Installations")};
    OutlineView::Part usualMounts{QObject::tr("What every run is given")};
    for (const auto& [name, value] : plans.run ? plans.run->environment : plans.tool->environment) {
        const bool own = plans.tool->environment.contains(name);
        (own ? environment : usualEnvironment).lines
            << fixedLine((name + '=').append(machine.abbreviate(value)), own ? Tone::Plain : Tone::Muted);
    }
    if (plans.run) {
        for (const PlannedLink& alias : plans.run->mounts.aliases)
            (alias.path.starts_with("/toolchain/") ? mounts : usualMounts).lines
                << linkLine(machine, alias.path, alias.target);
        for (const Mount& mount : plans.run->mounts.mounts)
            usualMounts.lines << fixedLine(
                std::string(mountWords(mount.kind)) + ' ' + machine.abbreviate(mount.path), Tone::Muted);
    }
    if (!usualToo)
        return {commands, effects, environment, mounts};
    return {commands, effects, environment, mounts, usualEnvironment, usualMounts};
}

} // namespace grantscope
