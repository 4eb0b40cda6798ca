#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <vector>

// What passes between the supervisor, the launcher and the init program inside the sandbox.
namespace grantscope::protocol {

/// The launcher's descriptors. Its standard error is for set-up failures, not the command's.
enum Slot : int {
    SetupErrors = 2,
    LaunchFile,    ///< read by the launcher
    Events,        ///< skeleton events, five fields each: operation, errno, pid, program, path
    Control,       ///< a byte for each signal to forward; its end ends the run
    Status,        ///< StatusRecords from init, and a last one from the launcher
    CommandFile,   ///< read by init, so that neither Bubblewrap nor strace gets the command's environment
    InitProgram,   ///< executed through /proc/self/fd
    Trace,         ///< strace's output
    CommandErrors, ///< the command's standard error
    SlotCount,
};

/// The launcher's exit code when the skeleton cannot be mounted. Nothing has run then.
constexpr int noSkeleton = 3;

struct StatusRecord {
    enum Kind : int { Started, CannotExecute, Exited, Signalled, ServedToTheEnd };

    Kind kind;
    int value; ///< the errno, exit code or signal
};

/// Fields end in NUL, which no path, argument or variable holds.
class FieldWriter {
public:
    void add(std::string_view field) { bytes_.append(field).push_back('\0'); }
    void addNumber(std::size_t number) { add(std::to_string(number)); }
    void addList(const std::vector<std::string>& fields) {
        addNumber(fields.size());
        for (const std::string& field : fields)
            add(field);
    }

    const std::string& bytes() const { return bytes_; }

private:
    std::string bytes_;
};

class FieldReader {
public:
    explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

    /// False once a field has been asked for that is not all there.
    bool complete() const { return complete_; }
    std::string_view rest() const { return rest_; }

    std::string take() {
        const std::size_t end = rest_.find('\0');
        complete_ = complete_ && end != std::string_view::npos;
        if (!complete_)
            return {};
        std::string field(rest_.substr(0, end));
        rest_.remove_prefix(end + 1);
        return field;
    }

    int takeNumber() {
        const std::string field = take();
        int number = 0;
        std::from_chars(field.data(), field.data() + field.size(), number);
        return number;
    }

    std::vector<std::string> takeList() {
        std::vector<std::string> fields(static_cast<std::size_t>(takeNumber()));
        for (std::string& field : fields)
            field = take();
        return fields;
    }

private:
    std::string_view rest_;
    bool complete_ = true;
};

/// What init is to run.
struct Command {
    std::string directory;
    bool traced = false;
    std::vector<std::string> writableRoots;
    std::vector<std::string> environment;
    std::vector<std::string> argv;

    std::string encode() const {
        FieldWriter writer;
        writer.add(directory);
        writer.addNumber(traced ? 1 : 0);
        for (const std::vector<std::string>* list : {&writableRoots, &environment, &argv})
            writer.addList(*list);
        return writer.bytes();
    }

    static Command decode(std::string_view bytes) {
        FieldReader reader(bytes);
        return {reader.take(), reader.takeNumber() != 0, reader.takeList(), reader.takeList(),
                reader.takeList()};
    }
};

} // namespace grantscope::protocol
