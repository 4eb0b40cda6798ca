#include "tests/support/local_server.h"

#include "tests/support/test.h"

namespace grantscope::test {

LocalServer::LocalServer(const std::string& directory, const std::string& address,
                         const std::string& certificate) {
    Pipe announcement = makePipe();
    process_.emplace(SpawnRequest{.argv = {"/usr/bin/python3", sourceFile("tests/support/local_server.py"),
                                           address, scratch_.write("requests", ""), certificate},
                                  .descriptors = {-1, announcement.writer.get(), -1},
                                  .directory = directory});
    announcement.writer.close();
    const std::string port = readAll(announcement.reader.get(), 100, "the server's port");
    if (port.empty())
        throw Error("the test's server did not start");
    port_ = std::stoi(port);
    authority_ = address + ':' + port;
}

std::string LocalServer::requests() const {
    return readFile(scratch_.path() + "/requests", 16 * mebibyte);
}

} // namespace grantscope::test
