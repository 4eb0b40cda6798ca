#include "engine/sandbox/launch_order.h"

#include "engine/sandbox/protocol.h"

namespace grantscope {

std::string LaunchOrder::encode() const {
    protocol::FieldWriter writer;
    writer.addNumber(withSkeleton ? 1 : 0);
    writer.addNumber(reportsEvents ? 1 : 0);
    writer.addList(bubblewrap);
    writer.addList(plan.denied);
    writer.addList(plan.hidden);
    writer.addNumber(plan.mounts.size());
    for (const Mount& mount : plan.mounts) {
        writer.addNumber(static_cast<std::size_t>(mount.kind));
        writer.add(mount.path);
        writer.addNumber(static_cast<std::size_t>(mount.file));
    }
    writer.addNumber(plan.listings.size());
    for (const Listing& listing : plan.listings) {
        writer.add(listing.path);
        writer.addNumber(listing.whole ? 1 : 0);
        writer.addList(listing.names);
    }
    writer.addNumber(plan.aliases.size());
    for (const PlannedLink& alias : plan.aliases) {
        writer.add(alias.path);
        writer.add(alias.target);
    }
    return writer.bytes();
}

LaunchOrder LaunchOrder::decode(std::string_view bytes) {
    protocol::FieldReader reader(bytes);
    LaunchOrder order{reader.takeNumber() != 0, reader.takeNumber() != 0, reader.takeList()};
    order.plan.denied = reader.takeList();
    order.plan.hidden = reader.takeList();
    for (int left = reader.takeNumber(); left > 0; --left)
        order.plan.mounts.push_back({static_cast<MountKind>(reader.takeNumber()), reader.take(),
                                     static_cast<FileKind>(reader.takeNumber())});
    for (int left = reader.takeNumber(); left > 0; --left)
        order.plan.listings.push_back({reader.take(), reader.takeNumber() != 0, reader.takeList()});
    for (int left = reader.takeNumber(); left > 0; --left)
        order.plan.aliases.push_back({reader.take(), reader.take()});
    return order;
}

} // namespace grantscope
