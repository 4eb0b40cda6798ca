#include "engine/sandbox/walls/wall.h"

#include "engine/sandbox/walls/landlock_wall.h"
#include "engine/sandbox/walls/namespace_walls.h"

namespace grantscope {

const Wall& wallOf(WallKind kind) {
    switch (kind) {
    case WallKind::Plain:
        return plainWall();
    case WallKind::Landlock:
        return landlockWall();
    case WallKind::Skeleton:
        break;
    }
    return skeletonWall();
}

WallKind wallKindFor(const PolicyInputs& inputs, WallKind asked) {
    if (inputs.wallInForce() == WallChoice::Landlock)
        return WallKind::Landlock;
    if (asked == WallKind::Landlock)
        throw Error("the Landlock wall needs a policy that was made for it");
    return asked;
}

const Wall& wallFor(const Policy& policy) {
    return wallOf(wallKindFor(policy.inputs(), WallKind::Skeleton));
}

std::optional<std::string> offerOfAnotherWall(Failure failure) {
    return landlockWouldHelp(failure) ? std::optional(landlockOffer()) : std::nullopt;
}

} // namespace grantscope
