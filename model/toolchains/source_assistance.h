#pragma once

#include "engine/toolchain/catalog.h"
#include "engine/toolchain/completion.h"
#include "model/common/row_table.h"
#include "model/toolchains/source_file.h"

// What the editor knows about each kind of file.
namespace grantscope {

/// The problems of a text and, for a specification, its providers. It may be slow: call it in a job.
/// `loaded` are the specification files that it must not collide with.
Specification checkSource(SourceKind kind, const std::string& bytes, const std::string& path,
                          const std::vector<std::string>& loaded);

/// `before` is the text up to the word that is being typed.
std::vector<Suggestion> suggestInSource(SourceKind kind, const QString& before);

class ProblemTable : public RowTable<Problem> {
public:
    ProblemTable();

    void show(std::vector<Problem> problems, Tone tone);

protected:
    Cell cell(const Problem& problem, int column) const override;

private:
    Tone tone_ = Tone::Bad;
};

/// The replacement that a problem's "did you mean" proposes.
struct Correction {
    QString wrong;
    QString right;
};

std::optional<Correction> correctionFor(const Problem& problem);

} // namespace grantscope
