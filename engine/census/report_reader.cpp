#include "engine/base/error.h"
#include "engine/base/json.h"
#include "engine/base/machine.h"
#include "engine/base/text.h"
#include "engine/census/report.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

// Reports can be large, so they go from the parser's events straight into records, with no tree between.
namespace grantscope {
namespace {

constexpr std::size_t reportDepthLimit = 32;
constexpr std::size_t wordsPerPathLimit = 200; // Linux has fewer error numbers
constexpr std::size_t pendingRecordsLimit = 1'000'000;

// Lets the reader see how far the parser has come.
struct ReportCursor {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    const char** at;

    reference operator*() const { return **at; }
    ReportCursor& operator++() {
        ++*at;
        return *this;
    }
    bool operator==(const ReportCursor& other) const { return *at == *other.at; }
};

class ReportReader {
public:
    ReportReader(std::string_view text, const std::string& file) : text_(text), file_(file) {}

    CensusReport read() {
        // The parser takes a NUL for the end, and would silently drop what follows.
        if (const std::size_t nul = text_.find('\0'); nul != std::string_view::npos)
            fail("the file holds a NUL byte; save it as UTF-8 text", nul);
        const char* end = text_.data() + text_.size();
        nlohmann::json::sax_parse(ReportCursor{&cursor_}, ReportCursor{&end}, this);
        // Another schema explains every other problem, and may stand after them.
        if (!schema_)
            fail(fmt::format(R"(this is not a census report: it has no "schema": "{}")", censusSchema), {});
        if (*schema_ != censusSchema)
            fail(fmt::format(R"(the schema is "{}", but only "{}" can be read)", schema_->substr(0, 80),
                             censusSchema),
                 schemaOffset_);
        if (problem_)
            throw InputError(file_, {*problem_});
        if (!hasRecords_)
            fail("the report has no \"records\"", {});
        checkCounts();
        return std::move(report_);
    }

    bool null() { return scalar(Kind::Null); }
    bool binary(nlohmann::json::binary_t& /*bytes*/) { return scalar(Kind::Null); }
    bool number_float(double /*value*/, const std::string& /*text*/) { return scalar(Kind::Fraction); }
    bool number_unsigned(std::uint64_t value) {
        return number_integer(static_cast<std::int64_t>(std::min<std::uint64_t>(value, INT64_MAX)));
    }
    bool number_integer(std::int64_t value) {
        const Slot slot = enter(Kind::Integer);
        if (slot == Slot::Exit)
            record().exit = static_cast<int>(std::clamp<std::int64_t>(value, INT32_MIN, INT32_MAX));
        else if (slot == Slot::Count && value < 0)
            note("cannot be negative");
        else if (slot == Slot::Count)
            counts_[stack_.back().key] = {static_cast<std::size_t>(value), offset()};
        return true;
    }
    bool boolean(bool value) {
        const Slot slot = enter(Kind::Boolean);
        if (slot == Slot::TimedOut)
            record().timedOut = value;
        else if (slot == Slot::Partial)
            report_.partial = value;
        return true;
    }
    bool string(std::string& value) {
        storeString(enter(Kind::String), value);
        return true;
    }
    bool key(std::string& name) {
        stack_.back().key = name;
        return true;
    }
    bool start_object(std::size_t /*size*/) { return open(Kind::Object); }
    bool start_array(std::size_t /*size*/) { return open(Kind::Array); }
    bool end_array() { return end_object(); }
    bool end_object() {
        const Slot slot = stack_.back().slot;
        stack_.pop_back();
        if (slot == Slot::Record)
            finishRecord();
        return true;
    }
    bool parse_error(std::size_t position, const std::string& /*token*/, const std::exception& error) {
        if (trimmed(withoutByteOrderMark(text_)).empty())
            fail("the file is empty", {});
        if (position > text_.size())
            fail(fmt::format("the report is cut short: it ends inside {}", place()), text_.size());
        fail("not valid JSON: " + jsonErrorCause(error), position - 1);
    }

private:
    enum class Kind { Null, Boolean, Integer, Fraction, String, Array, Object };
    // clang-format off
static std::string_view describeKind(Kind kind) {
    switch (kind) {
    case Kind::Null:
        return "null";
    case Kind::Boolean:
        return "true or false";
    case Kind::Integer:
        return "a whole number";
    case Kind::Fraction:
        return "a number";
    case Kind::String:
        return "a string";
    case Kind::Array:
        return "a list";
    case Kind::Object:
        return "an object";
    }
    return {};
}

    enum class Slot {
        Ignored, Report, Schema, Count, Date, Kernel, Distribution, UnavailableTools, UnavailableTool,
        Records, Record, Tool, Mode, Argv, Argument, Exit, TimedOut, Diagnostic, Version, Paths, Operations,
        HomePaths, RecordDate, Partial, Words, Word, Names, PathUsers, Specification, ToolArguments, ToolArgument,
    };
    // clang-format on

    struct Field {
        Slot parent;
        std::string_view key; // empty for every member or element
        Kind kind;
        Slot slot;
        bool required;
    };

    // The commonest come first.
    static constexpr std::array<Field, 39> fields{{
        {Slot::Words, {}, Kind::String, Slot::Word, true},
        {Slot::Paths, {}, Kind::Array, Slot::Words, true},
        {Slot::Operations, {}, Kind::Array, Slot::Words, true},
        {Slot::HomePaths, {}, Kind::Array, Slot::Words, true},
        {Slot::PathUsers, {}, Kind::Array, Slot::Words, true},
        {Slot::Names, {}, Kind::Array, Slot::Words, true},
        {Slot::ToolArguments, {}, Kind::String, Slot::ToolArgument, true},
        {Slot::Records, {}, Kind::Object, Slot::Record, true},
        {Slot::Argv, {}, Kind::String, Slot::Argument, true},
        {Slot::UnavailableTools, {}, Kind::String, Slot::UnavailableTool, true},
        {Slot::Record, "tool", Kind::String, Slot::Tool, true},
        {Slot::Record, "mode", Kind::String, Slot::Mode, true},
        {Slot::Record, "exit", Kind::Integer, Slot::Exit, true},
        {Slot::Record, "paths", Kind::Object, Slot::Paths, true},
        {Slot::Record, "argv", Kind::Array, Slot::Argv, false},
        {Slot::Record, "timed_out", Kind::Boolean, Slot::TimedOut, false},
        {Slot::Record, "diagnostic", Kind::String, Slot::Diagnostic, false},
        {Slot::Record, "version", Kind::String, Slot::Version, false},
        {Slot::Record, "operations", Kind::Object, Slot::Operations, false},
        {Slot::Record, "home_paths", Kind::Object, Slot::HomePaths, false},
        {Slot::Record, "home_operations", Kind::Object, Slot::Operations, false},
        {Slot::Record, "date", Kind::String, Slot::RecordDate, false},
        {Slot::Record, "programs", Kind::Object, Slot::Names, false},
        {Slot::Record, "hosts", Kind::Object, Slot::Names, false},
        {Slot::Record, "read_by", Kind::Object, Slot::PathUsers, false},
        {Slot::Record, "written_by", Kind::Object, Slot::PathUsers, false},
        {Slot::Record, "looked_up_by", Kind::Object, Slot::PathUsers, false},
        {Slot::Record, "specification", Kind::String, Slot::Specification, false},
        {Slot::Record, "arguments", Kind::Array, Slot::ToolArguments, false},
        {Slot::Report, "partial", Kind::Boolean, Slot::Partial, false},
        {Slot::Report, "schema", Kind::String, Slot::Schema, true},
        {Slot::Report, "records", Kind::Array, Slot::Records, true},
        {Slot::Report, "expected_records", Kind::Integer, Slot::Count, false},
        {Slot::Report, "completed_records", Kind::Integer, Slot::Count, false},
        {Slot::Report, "pending_records", Kind::Integer, Slot::Count, false},
        {Slot::Report, "unavailable_tools", Kind::Array, Slot::UnavailableTools, false},
        {Slot::Report, "date", Kind::String, Slot::Date, false},
        {Slot::Report, "host_kernel", Kind::String, Slot::Kernel, false},
        {Slot::Report, "host_distribution", Kind::String, Slot::Distribution, false},
    }};

    struct Frame {
        Slot slot;
        bool isArray;
        std::size_t values = 0;
        std::string key;
    };

    struct Count {
        std::size_t value = 0;
        std::size_t offset = 0;
    };

    CensusRecord& record() { return report_.records.back(); }
    std::size_t offset() const { return static_cast<std::size_t>(cursor_ - text_.data()) - 1; }

    // Such as `records[3].paths`.
    std::string place() const {
        std::string text;
        for (const Frame& frame : stack_) {
            if (frame.isArray && frame.values > 0)
                text += fmt::format("[{}]", frame.values - 1);
            else if (frame.slot == Slot::Paths || frame.slot == Slot::HomePaths ||
                     frame.slot == Slot::Operations || frame.slot == Slot::PathUsers ||
                     frame.slot == Slot::Names)
                text += fmt::format("[\"{}\"]", frame.key.substr(0, 200));
            else if (!frame.key.empty())
                text.append(text.empty() ? "" : ".").append(frame.key.substr(0, 200));
        }
        return text.empty() ? "the top level" : text;
    }

    [[noreturn]] void fail(std::string message, std::optional<std::size_t> at) const {
        throw InputError(file_, {at ? problemAt(text_, *at, std::move(message)) : Problem{0, 0, message}});
    }

    void note(std::string_view what) {
        if (!problem_)
            problem_ = problemAt(text_, offset(), fmt::format("{} {}", place(), what));
    }

    // Where a value of this kind goes.
    Slot enter(Kind kind) {
        if (stack_.empty())
            return kind == Kind::Object ? Slot::Report : Slot::Ignored;
        Frame& frame = stack_.back();
        ++frame.values;
        const auto field = std::ranges::find_if(fields, [&frame](const Field& candidate) {
            return candidate.parent == frame.slot && (candidate.key.empty() || candidate.key == frame.key);
        });
        if (field == fields.end() || (kind == Kind::Null && !field->required))
            return Slot::Ignored;
        if (kind != field->kind) {
            note(fmt::format("must be {}", describeKind(field->kind)));
            return Slot::Ignored;
        }
        if (frame.slot == Slot::Record)
            recordFields_ |= 1ULL << static_cast<unsigned>(field->slot);
        return field->slot;
    }

    bool scalar(Kind kind) {
        enter(kind);
        return true;
    }

    bool open(Kind kind) {
        if (stack_.size() >= reportDepthLimit)
            fail(fmt::format("nested more than {} deep", reportDepthLimit), offset());
        Slot slot = enter(kind);
        if (slot == Slot::Records) {
            hasRecords_ = true;
        } else if (slot == Slot::Record && problem_) {
            slot = Slot::Ignored; // only the schema still matters
        } else if (slot == Slot::Record) {
            report_.records.emplace_back();
            recordFields_ = 0;
        } else if (slot == Slot::Paths || slot == Slot::HomePaths) {
            record().wholeHome = record().wholeHome || slot == Slot::HomePaths;
            list_ = &record().paths;
        } else if (slot == Slot::Operations) {
            list_ = &record().operations;
        } else if (slot == Slot::Names || slot == Slot::PathUsers) {
            list_ = &behaviourList(stack_.back().key);
        } else if (slot == Slot::Words) {
            startPath(stack_.back());
        }
        stack_.push_back({slot, kind == Kind::Array});
        return true;
    }

    std::vector<CensusPath>& behaviourList(std::string_view key) {
        std::optional<CensusBehaviour>& present = record().behaviour;
        CensusBehaviour& behaviour = present ? *present : present.emplace();
        return key == "hosts"        ? behaviour.hosts.emplace()
               : key == "programs"   ? behaviour.programs
               : key == "read_by"    ? behaviour.readBy
               : key == "written_by" ? behaviour.writtenBy
                                     : behaviour.lookedUpBy;
    }

    void startPath(const Frame& frame) {
        path_ = &list_->emplace_back(CensusPath{frame.key});
        if (frame.slot == Slot::Names)
            return;
        if (const std::optional<std::string> problem = pathSpellingProblem(frame.key))
            note("is no path: " + *problem);
        else if (frame.key.find_first_of("$~/") != 0)
            note("must begin with $HOME/");
    }

    void storeString(Slot slot, const std::string& value) {
        switch (slot) {
        case Slot::Word:
            if (path_->words.size() >= wordsPerPathLimit)
                note(fmt::format("is past the limit of {} for one path", wordsPerPathLimit));
            else if (!path_->has(value))
                path_->words.push_back(value);
            break;
        case Slot::Mode:
            if (const std::optional<CensusMode> mode = censusModeNamed(value))
                record().mode = *mode;
            else
                note(fmt::format("is \"{}\", not readable, refused or policy", value.substr(0, 80)));
            break;
        case Slot::Schema:
            schema_ = value;
            schemaOffset_ = offset();
            break;
        // clang-format off
        case Slot::Tool: record().tool = value; break;
        case Slot::Argument: record().argv.push_back(value); break;
        case Slot::Diagnostic: record().diagnostic = value; break;
        case Slot::Version: record().version = value; break;
        case Slot::Specification: record().specification = value; break;
        case Slot::ToolArgument: record().arguments.push_back(value); break;
        case Slot::RecordDate: record().date = value; break;
        case Slot::UnavailableTool: report_.unavailableTools.push_back(value); break;
        case Slot::Date: report_.date = value; break;
        case Slot::Kernel: report_.kernel = value; break;
        case Slot::Distribution: report_.distribution = value; break;
        default: break;
            // clang-format on
        }
    }

    void finishRecord() {
        for (const Field& field : fields)
            if (field.parent == Slot::Record && field.required &&
                (recordFields_ & 1ULL << static_cast<unsigned>(field.slot)) == 0)
                note(fmt::format("has no \"{}\"", field.key));
        if (record().tool.empty())
            note("names no tool");
        if (!commands_.emplace(record().tool, record().mode).second)
            note(fmt::format("repeats {}/{}", record().tool, nameOf(record().mode)));
        sortCensusPaths(record().paths);
        sortCensusPaths(record().operations);
        if (std::optional<CensusBehaviour>& behaviour = record().behaviour) {
            for (std::vector<CensusPath>* list :
                 {&behaviour->programs, &behaviour->readBy, &behaviour->writtenBy, &behaviour->lookedUpBy})
                sortCensusPaths(*list);
            if (behaviour->hosts)
                sortCensusPaths(*behaviour->hosts);
        }
    }

    void checkCounts() {
        const std::size_t records = report_.records.size();
        const auto completed = counts_.find("completed_records");
        const auto pending = counts_.find("pending_records");
        const auto expected = counts_.find("expected_records");
        if (completed != counts_.end() && completed->second.value != records)
            fail(fmt::format("completed_records is {}, but the report holds {}", completed->second.value,
                             counted(records, "record")),
                 completed->second.offset - 1);
        if (pending != counts_.end())
            report_.pendingRecords = pending->second.value;
        if (report_.pendingRecords > pendingRecordsLimit)
            fail(fmt::format("pending_records is past the limit of {}", pendingRecordsLimit),
                 pending->second.offset - 1);
        if (expected != counts_.end() && expected->second.value != records + report_.pendingRecords)
            fail(fmt::format("expected_records is {}, but the report holds {} and pending_records is {}",
                             expected->second.value, counted(records, "record"), report_.pendingRecords),
                 expected->second.offset - 1);
    }

    std::string_view text_;
    const std::string& file_;
    const char* cursor_ = text_.data();
    std::vector<Frame> stack_;

    CensusReport report_;
    std::vector<CensusPath>* list_ = nullptr; // the object of paths or names that is being read
    CensusPath* path_ = nullptr;
    std::uint64_t recordFields_ = 0; // a bit for each Slot
    std::set<std::pair<std::string, CensusMode>> commands_;
    std::map<std::string, Count> counts_;
    std::optional<std::string> schema_;
    std::size_t schemaOffset_ = 0;
    bool hasRecords_ = false;
    std::optional<Problem> problem_; // the first
};

} // namespace

CensusReport parseCensusReport(std::string_view text, const std::string& file) {
    return ReportReader(text, file).read();
}

CensusReport readCensusReport(const std::string& file) {
    return parseCensusReport(readFile(file, censusSizeLimit), file);
}

} // namespace grantscope
