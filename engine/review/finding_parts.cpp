#include "engine/review/finding_parts.h"

#include "engine/base/text.h"
#include "engine/review/measurement.h"
#include "engine/secrets/secret_ledger.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

class PartList {
public:
    // Two that are called the same, such as the passwords in a .netrc, are told apart by their number.
    void add(const std::string& name, std::string words) {
        std::string mark = shortDigest(fmt::format("{}\n{}", name, ++counts_[name]));
        if (parts_.size() < findingPartLimit)
            parts_.push_back({std::move(mark), std::move(words)});
        else
            parts_.back() = {shortDigest(parts_.back().mark + mark), "all that it now holds"};
    }

    void addFile(const Machine& machine, const Secret& secret, const std::string& file) {
        const std::string within = file.substr(secret.path.size());
        const std::string shown = printable(machine.abbreviate(file));
        // A store may have thousands of logs. Those past the limit are not read, so any change to one counts.
        if (parts_.size() == findingPartLimit)
            return add(within + markOfPath(file), shown);
        if (!within.empty())
            add(within, shown);
        const ExaminedText read = textToExamine(file, Suspicion::Named);
        if (read.failure != 0 || !read.whole)
            add(within + "\nunread", "what could not be read of " + shown);
        for (const NamedSecret& named : namesOfSecretsIn(read.text))
            add(fmt::format("{}\n\n{}", within, named.name),
                fmt::format("the secret on line {}{}", named.line, within.empty() ? "" : " of " + shown));
    }

    std::vector<FindingPart> take() { return std::move(parts_); }

private:
    std::vector<FindingPart> parts_;
    std::map<std::string, int> counts_;
};

} // namespace

std::vector<FindingPart> partsOf(const Machine& machine, const Finding& finding) {
    PartList parts;
    for (const OutsideCommand& command : finding.commands)
        parts.add(command.text, "the command at " + printable(command.place.text(machine)));
    if (finding.secret)
        for (const std::string& file :
             finding.exposedFiles.empty() ? filesToProbe(*finding.secret) : finding.exposedFiles)
            parts.addFile(machine, *finding.secret, file);
    return parts.take();
}

FindingMarks marksOf(const Machine& machine, const Finding& finding) {
    FindingMarks marks;
    for (FindingPart& part : partsOf(machine, finding))
        marks.insert(std::move(part.mark));
    return marks;
}

} // namespace grantscope
