#include "model/toolchains/source_assistance.h"

#include "engine/base/resolve.h"
#include "engine/policy/files/layer.h"
#include "engine/policy/files/preset.h"
#include "model/common/text.h"
#include "model/toolchains/provider_table.h"

#include <QRegularExpression>

namespace grantscope {
namespace {

std::vector<Suggestion> suggestInPolicy(const QString& before) {
    static const QRegularExpression token(
        R"re(//.*|/\*[\s\S]*?(?:\*/|$)|"((?:[^"\\\n]|\\.)*+)("?)|[\[\]{}:,])re");
    QStringList open; // each bracket, followed by the key that holds it
    QString key;
    QString last;
    bool inString = false;
    for (const QRegularExpressionMatch& match : token.globalMatch(before)) {
        const QString text = match.captured();
        inString = text == u'"' && match.capturedEnd() == before.size();
        if (inString || text.startsWith('/'))
            continue;
        if (text.startsWith('"') && last != u':')
            key = match.captured(1);
        else if (text == u'{' || text == u'[')
            open.append(text + (last == u':' ? key : QString()));
        else if ((text == u'}' || text == u']') && !open.isEmpty())
            open.removeLast();
        last = text;
    }
    std::vector<Suggestion> result;
    if (!inString || open.isEmpty() || last == u':')
        return result;
    if (open.last() == u"[presets") {
        for (const Preset& preset : builtInPresets())
            result.push_back({preset.name, preset.description, "\""});
    } else if (open == QStringList("{") || open.last() == u"{process_sandbox") {
        result = {{"version", "The format's version", "\": "}, {"presets", "The presets to use", "\": "}};
        for (const EntryKind& kind : entryKinds())
            result.push_back({std::string(kind.key), std::string(kind.help), "\": "});
    } else if (open.last() == u'{') {
        result = {{"path", "In a denial, * and ** are patterns", "\": "},
                  {"note", "Why, for the next reviewer", "\": "}};
    }
    return result;
}

} // namespace

Specification checkSource(SourceKind kind, const std::string& bytes, const std::string& path,
                          const std::vector<std::string>& loaded) {
    if (kind == SourceKind::Specification) {
        std::vector<std::string> others = loaded;
        std::erase_if(others, [&path](const std::string& file) {
            return !path.empty() && realPath(file) == realPath(path);
        });
        return loadWhatIsSound(others).catalog.check(bytes, path);
    }
    try {
        if (kind == SourceKind::Policy)
            parseLayer(bytes, path);
    } catch (const InputError& error) {
        return {.problems = error.problems()};
    }
    return {};
}

std::vector<Suggestion> suggestInSource(SourceKind kind, const QString& before) {
    if (kind == SourceKind::Specification)
        return suggestInSpecification(before.toStdString());
    return kind == SourceKind::Policy ? suggestInPolicy(before) : std::vector<Suggestion>();
}

ProblemTable::ProblemTable() : RowTable({QObject::tr("Line"), QObject::tr("Problem")}) {}

void ProblemTable::show(std::vector<Problem> problems, Tone tone) {
    tone_ = tone;
    setRows(std::move(problems));
}

Cell ProblemTable::cell(const Problem& problem, int column) const {
    if (column == 0)
        return {.text = QStringLiteral("%1:%2").arg(problem.line).arg(problem.column), .tone = tone_};
    return proseCell(displaySentence(problem.message), Tone::Plain);
}

std::optional<Correction> correctionFor(const Problem& problem) {
    static const QRegularExpression proposal(R"re("([^"]+)".*did you mean "([^"]+)"\?$)re");
    const QRegularExpressionMatch match = proposal.match(QString::fromStdString(problem.message));
    return match.hasMatch() ? std::optional(Correction{match.captured(1), match.captured(2)}) : std::nullopt;
}

} // namespace grantscope
