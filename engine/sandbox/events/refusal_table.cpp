#include "engine/sandbox/events/refusal_table.h"

#include "engine/base/text.h"

namespace grantscope {

Json rowToJson(const Policy& policy, const TallyRow& row) {
    const bool refused = row.prominence == Prominence::Refused;
    return {{"program", row.programs.load()->front()},
            {"operation", nameOf(row.operation)},
            {"path", row.path},
            {"count", row.count.load()},
            {"reason", nameOf(row.reason)},
            {"advice", refused ? adviceFor(policy, row) : ""},
            {"outcome", nameOf(row.outcome)},
            {"time", timeStamp(row.time)},
            {"programs", *row.programs.load()},
            {"started_by", *row.startedBy}};
}

std::string rowsAsFile(const Policy& policy, const std::vector<const TallyRow*>& rows,
                       std::string_view fileName) {
    const bool asJson = fileName.ends_with(".json");
    std::string text =
        asJson ? "[" : "time,outcome,programs,started_by,operation,path,count,reason,advice\r\n";
    for (const TallyRow* row : rows) {
        if (asJson) {
            text.append(row == rows.front() ? "\n" : ",\n").append(dumpJson(rowToJson(policy, *row), -1));
            continue;
        }
        std::vector<std::string> fields{timeStamp(row->time),
                                        std::string(nameOf(row->outcome)),
                                        joinText(*row->programs.load(), ", "),
                                        joinText(*row->startedBy, " > "),
                                        std::string(nameOf(row->operation)),
                                        row->path,
                                        std::to_string(row->count),
                                        std::string(nameOf(row->reason)),
                                        row->prominence == Prominence::Refused ? adviceFor(policy, *row)
                                                                               : ""};
        for (std::string& field : fields)
            field = csvField(field);
        text.append(joinText(fields, ",")).append("\r\n");
    }
    return asJson ? text + "\n]\n" : text;
}

} // namespace grantscope
