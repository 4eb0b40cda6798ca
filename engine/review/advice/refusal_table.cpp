#include "engine/review/advice/refusal_table.h"

#include "engine/base/text.h"
#include "engine/review/advice/row_advice.h"

namespace grantscope {

Json rowToJson(const TallyRow& row, const std::string& advice) {
    return {{"program", row.programs.load()->front()},
            {"operation", nameOf(row.operation)},
            {"path", row.path},
            {"count", row.count.load()},
            {"reason", nameOf(row.reason)},
            {"advice", advice},
            {"outcome", nameOf(row.outcome)},
            {"time", timeStamp(row.time)},
            {"programs", *row.programs.load()},
            {"started_by", *row.startedBy},
            {"from_output", row.fromOutput}};
}

std::string rowsAsFile(const Policy& policy, const std::vector<const TallyRow*>& rows,
                       std::string_view fileName) {
    const bool asJson = fileName.ends_with(".json");
    std::string text =
        asJson ? "[" : "time,outcome,programs,started_by,operation,path,count,reason,advice,from_output\r\n";
    const std::vector<std::string> advice = adviceForRows(policy, rows);
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const TallyRow* row = rows[index];
        if (asJson) {
            text.append(index == 0 ? "\n" : ",\n").append(dumpJson(rowToJson(*row, advice[index]), -1));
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
                                        advice[index],
                                        row->fromOutput ? "true" : "false"};
        for (std::string& field : fields)
            field = csvField(field);
        text.append(joinText(fields, ",")).append("\r\n");
    }
    return asJson ? text + "\n]\n" : text;
}

} // namespace grantscope
