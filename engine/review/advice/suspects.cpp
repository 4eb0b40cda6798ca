#include "engine/review/advice/suspects.h"

#include "engine/base/paths.h"
#include "engine/review/advice/advice_lists.h"
#include "engine/review/advice/complaints.h"

#include <algorithm>
#include <re2/re2.h>

namespace grantscope {
namespace {

// Output spells a path in many ways, but nearly always ends it with its own name.
bool namesWhole(std::string_view text, std::string_view name) {
    const auto continuesName = [](char next) {
        return std::isalnum(static_cast<unsigned char>(next)) != 0 || next == '_' || next == '-';
    };
    for (std::size_t at = 0; !name.empty() && (at = text.find(name, at)) != std::string_view::npos; ++at) {
        const std::string_view rest = text.substr(at + name.size());
        if ((at == 0 || !continuesName(text[at - 1])) &&
            (rest.empty() || (!continuesName(rest.front()) && rest.front() != '/')))
            return true;
    }
    return false;
}

// `names` are the row's, any of which tells.
bool isNamedBy(const Complaint& complaint, const TallyRow& row, const std::vector<std::string>& names) {
    static const RE2 warning(R"((?i)\bwarn(?:ing)?\b)", RE2::Latin1);
    static const RE2 refusal(R"((?i)denied|EACCES|read-only|not permitted)", RE2::Latin1);
    static const RE2 ofProxy(R"((?i)\b403\b|proxy|tunnel)", RE2::Latin1);
    const std::string& line = complaint.line;
    const auto isInLine = [&](const std::string& name) {
        return row.isEndpoint ? line.find(name) != std::string::npos : namesWhole(line, name);
    };
    // `mkdir -p` and its like may name the directory that they wanted, not the one that they were refused.
    const bool named =
        std::ranges::any_of(names, isInLine) || (row.isEndpoint && RE2::PartialMatch(line, ofProxy)) ||
        (row.operation == Operation::Create && line.find(row.path + '/') != std::string::npos) ||
        (namesWhole(complaint.context, row.path) && RE2::PartialMatch(line, refusal));
    return named && !RE2::PartialMatch(line, warning);
}

// An incidental path's own name, such as `mount` or `node`, would be found by chance.
std::vector<std::string> namesOf(const TallyRow& row, bool incidental) {
    if (row.isEndpoint)
        return {Endpoint::parse(row.path).host};
    return {incidental ? row.path : baseName(row.path), fileBehindDraft(row.path)};
}

bool isIncidental(const Machine& machine, const TallyRow& row) {
    static const RE2 listed(adviceLists().incidental, RE2::Latin1);
    return row.operation == Operation::TestWrite || row.operation == Operation::Lookup ||
           (row.operation == Operation::Test && row.access != Access::Read) ||
           (!row.isEndpoint && RE2::PartialMatch(machine.abbreviate(row.path), listed));
}

} // namespace

std::string fileBehindDraft(const std::string& path) {
    static const RE2 draft(R"((?s)(.*[^/.])\.(?:lock|tmp|temp|new)(?:[.-][^/]*)?)", RE2::Latin1);
    std::string file;
    return RE2::FullMatch(path, draft, &file) && fileKind(path) == FileKind::Absent ? file : path;
}

std::vector<Suspect> likeliestFirst(const Machine& machine, const std::vector<const TallyRow*>& rows,
                                    std::string_view output) {
    // A command stops soon after what stops it, so of a flood only the last rows are looked for.
    constexpr std::size_t mostSought = 300;
    std::vector<const TallyRow*> refused;
    std::ranges::copy_if(rows, std::back_inserter(refused),
                         [](const TallyRow* row) { return row->prominence == Prominence::Refused; });
    std::vector<Complaint> complaints = complaintsIn(refused.empty() ? std::string_view() : output);
    std::erase_if(complaints, [](const Complaint& complaint) { return !complaint.isNearEnd; });

    std::vector<std::pair<std::ptrdiff_t, Suspect>> ranked; // by the complaint that names it, the last first
    ranked.reserve(refused.size());
    for (const TallyRow* row : refused) {
        const bool incidental = isIncidental(machine, *row);
        auto naming = complaints.end();
        if (!complaints.empty() && refused.size() - ranked.size() <= mostSought)
            naming = std::ranges::find_if(
                complaints, [row, names = namesOf(*row, incidental)](const Complaint& complaint) {
                    return isNamedBy(complaint, *row, names);
                });
        const bool named = naming != complaints.end();
        const Likelihood likelihood =
            incidental ? (named ? Likelihood::Possible : Likelihood::Incidental)
                       : (named || row->fromOutput ? Likelihood::Likely : Likelihood::Possible);
        ranked.emplace_back(naming - complaints.begin(), Suspect{row, likelihood});
    }
    std::ranges::stable_sort(ranked, {},
                             [](const auto& each) { return std::pair(each.second.likelihood, each.first); });
    std::vector<Suspect> suspects;
    suspects.reserve(ranked.size());
    for (const auto& [position, suspect] : ranked)
        suspects.push_back(suspect);
    return suspects;
}

} // namespace grantscope
