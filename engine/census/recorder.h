#pragma once

#include "engine/census/report.h"

#include <map>

namespace grantscope {

/// Gathers, in bounded memory, what one command did in the synthetic home.
class CensusRecorder {
public:
    explicit CensusRecorder(std::string home) : home_(std::move(home)) {}

    /// `error` is 0 for a success.
    void addAccess(std::string_view path, std::string_view operation, int error);
    void addOutput(std::string_view bytes);

    std::vector<CensusPath> paths() const;
    std::vector<CensusPath> operations() const;

    /// The end of it.
    const std::string& output() const { return output_; }

private:
    using WordsByPath = std::map<std::string, std::vector<std::string>>;

    std::string home_;
    WordsByPath outcomes_;
    WordsByPath operations_;
    std::string output_;
};

/// The last characters of a command's output, as valid UTF-8 without colours.
std::string diagnosticOf(std::string output, std::size_t characters = 1500);

} // namespace grantscope
