#pragma once

#include <string>

namespace grantscope {

/// Something that a run sees in another place, or in another way, than the host has it. Grafts lie over the
/// plan's mounts, in order. A target in the run's own /tmp is made as needed.
struct Graft {
    enum class Kind {
        Writable,   ///< `source`
        Unreadable, ///< an empty directory that nobody can enter
        Layered,    ///< `source`, with every write going to a private layer
        Text,       ///< a read-only file that holds `text`
    };

    Kind kind = Kind::Writable;
    std::string target;
    std::string source;  ///< a real path
    std::string layer;   ///< if given, the directory in whose `files` the writes are kept
    std::string earlier; ///< if there is such a directory, its files are seen over those of `source`
    bool keepsMasks =
        false; ///< for a layer over the workspace itself: what is masked there is masked again on top
    std::string text;
    bool lasts =
        false; ///< writes go to the workspace's store; with neither this nor `layer`, they are thrown away
};

constexpr std::string_view nameOf(Graft::Kind kind) {
    switch (kind) {
    case Graft::Kind::Writable:
        return "write";
    case Graft::Kind::Unreadable:
        return "mask";
    case Graft::Kind::Layered:
        return "layer";
    case Graft::Kind::Text:
        return "text";
    }
    return {};
}

} // namespace grantscope
