#pragma once

#include "engine/base/byte_source.h"
#include "engine/policy/policy.h"
#include "engine/sandbox/terminal/lent_pipe.h"

#include <list>
#include <sys/stat.h>

namespace grantscope {

/// Gives a command the files that the operator has redirected, with no more rights than the redirection has.
///
/// A descriptor of a file can be opened anew through /dev/stdin or /proc, in any mode, and lets its holder
/// change the file's mode or cut it short. So unless the policy lets the run write the file anyway, one for
/// reading is opened again through a read-only mount, and one for writing becomes a pipe that we copy from.
class PassedFiles {
public:
    explicit PassedFiles(PolicyPtr policy) : policy_(std::move(policy)) {}

    /// What the command gets in place of our descriptor. Throws for a directory, which would open the
    /// sandbox.
    Descriptor standInFor(int number);

    void watch(PollSet& set);

    /// After the last process has ended. It leaves each file's position where the command did, and gives what
    /// went wrong, if anything.
    std::string finish();

private:
    struct Input {
        int number = 0;
        Descriptor given; ///< shares its position, or its pipe, with the command's
        bool isPipe = false;
        Descriptor feed;
        off_t fed = 0; ///< the position in the file up to which the pipe has been filled
    };
    struct Output {
        struct stat file {};
        ByteSource source;
        Descriptor given;
    };

    Descriptor forReading(int number, const std::string& path, const struct stat& file);
    Descriptor forWriting(int number, const struct stat& file);
    void feed(Input& input);
    void noteFailure(std::string_view verb, int number);

    PolicyPtr policy_;
    std::optional<LentPipe> pipedInput_;
    std::list<Input> inputs_;
    std::list<Output> outputs_;
    std::string problem_;
};

} // namespace grantscope
