#include "engine/dialects/regions.h"
#include "engine/dialects/srt/path_lists.h"

#include <fmt/format.h>
#include <re2/re2.h>

// The entries of `credentials.files`. A mask hides less than it seems to in several ways, and which of them
// applies depends on what the file holds.
namespace grantscope {
namespace {

// Nothing where only the program can tell: for tokens that it decodes, and for patterns that RE2 lacks.
std::optional<bool> capturesAValue(const Setting& entry, const std::string& content) {
    const RE2 pattern(std::string(entry.textAt("extract")), RE2::Quiet);
    if (entry.member("decode") != nullptr || pattern.NumberOfCapturingGroups() < 1)
        return std::nullopt;
    re2::StringPiece value;
    return RE2::PartialMatch(content, pattern, &value) && !value.empty();
}

} // namespace

void RuntimeListBuilder::addMask(const Setting& entry, const std::string& base) {
    const Setting& path = *entry.member("path");
    const std::string file = expandTilde(reading_.machine, path.text, base);
    const std::string written = "credentials.files mask " + quotedSetting(path.text);
    const auto addDenial = [&] { return reading_.add(RuleKind::Deny, file, path.place, written); };
    if (targetKind(file) == FileKind::Directory)
        return reading_.ignore(addDenial(), R"(only a single file can be masked; use the mode "deny")");
    const std::optional<std::string> content = readRegularFile(realPath(file), 16 * mebibyte);
    if (targetKind(file) != FileKind::Absent && (!content || !isUtf8Path(*content)))
        return reading_.ignore(addDenial(), R"(only a text in UTF-8 can be masked; use the mode "deny")");
    if (entry.member("extract") == nullptr && entry.member("decode") == nullptr)
        return lists.standIns.push_back({file, addDenial()});
    if (!content)
        return;

    if (capturesAValue(entry, *content).value_or(true)) {
        lists.partlyMasked.push_back(
            {file, reading_.add(RuleKind::Read, file, path.place,
                                written + ", which replaces only the values that it captures")});
        return;
    }
    const std::string_view otherwise = entry.textAt("onExtractNoMatch");
    if (otherwise == "deny")
        addLiteral(file, addDenial());
    else if (otherwise == "error")
        reading_.flag(
            Flaw::Kind::DoesNotStart, path.place,
            fmt::format(R"(The pattern of {} captures nothing, and onExtractNoMatch is "error".)", written),
            file);
    else
        reading_.ignore(addDenial(), R"(its pattern captures nothing; set onExtractNoMatch to "deny")");
}

void RuntimeListBuilder::addCredentials(const Setting& parent, const std::string& base, bool masksCount) {
    for (const Setting& entry : parent.itemsAt("credentials.files")) {
        const Setting* path = entry.member("path");
        const std::string_view mode = entry.textAt("mode");
        if (path == nullptr || path->text.empty())
            continue;
        if (mode == "deny")
            add(RuleKind::Deny, path->text, base, path->place,
                "credentials.files deny " + quotedSetting(path->text));
        else if (mode == "mask" && masksCount)
            addMask(entry, base);
        else if (mode == "mask")
            reading_.flag(Flaw::Kind::IdleDenial, path->place,
                          fmt::format("credentials.files mask {} has no effect: a project's file cannot mask "
                                      R"(a credential; use the mode "deny".)",
                                      quotedSetting(path->text)));
    }
}

} // namespace grantscope
