#pragma once

#include "engine/review/snapshot/machine_snapshot.h"

#include <array>

// What in a snapshot needs attention today.
namespace grantscope {

/// The gravest first.
enum class Attention {
    Exposed, ///< a sandbox can read a secret
    Error,
    Unknown, ///< a place, a secret or the whole sandbox could not be examined
    Warning,
    Accepted, ///< still there, so never safe
    Possible, ///< a readable file that only may hold a secret
    Clear,
};

/// `exposed`, `error`, `unknown`, `warning`, `accepted`, `possible` or `clear`
std::string_view nameOf(Attention attention);

/// One verdict or finding, or else the sandbox's error. It points into a snapshot.
struct AttentionItem {
    Attention attention = Attention::Unknown;
    const SnapshotSandbox* sandbox = nullptr;
    const SnapshotVerdict* verdict = nullptr;
    const SnapshotFinding* finding = nullptr;

    std::string path() const;
    std::string what() const;
    /// The finding's message, and its acceptance, whether that holds or has ended.
    std::string explanation() const;
};

/// The gravest first. An acceptance counts if it still holds at `now`.
std::vector<AttentionItem> attentionItemsOf(const MachineSnapshot& snapshot, std::time_t now);

struct AttentionTally {
    std::array<std::size_t, static_cast<std::size_t>(Attention::Clear)> counts{};

    std::size_t of(Attention attention) const { return counts.at(static_cast<std::size_t>(attention)); }
    Attention gravest() const;
    /// Of the gravest kind alone, such as `2 exposed`, or `clear`.
    std::string brief() const;
    /// Such as `2 exposed, 1 warning`.
    std::string whole() const;
    bool isGraverThan(const AttentionTally& other) const { return counts > other.counts; }
    void add(const AttentionTally& other);
};

AttentionTally tallyOf(const SnapshotSandbox& sandbox, std::time_t now);
AttentionTally tallyOf(const MachineSnapshot& snapshot, std::time_t now);

} // namespace grantscope
