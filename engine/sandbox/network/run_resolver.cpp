#include "engine/sandbox/network/run_resolver.h"

#include "engine/base/error.h"
#include "engine/policy/hosts/host_pattern.h"
#include "engine/sandbox/network/netlink.h"

#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <array>
#include <climits>
#include <unistd.h>

namespace grantscope {
namespace {

constexpr std::uint32_t firstMadeUpAddress = 0xc612'0001; // 198.18.0.1

std::string dnsWords(std::initializer_list<unsigned> words) {
    std::string bytes;
    for (const unsigned word : words)
        bytes += bytesOfStruct(htons(static_cast<std::uint16_t>(word)));
    return bytes;
}

struct DnsQuestion {
    std::string name;
    unsigned type = 0;
    std::string_view bytes;
};

std::optional<DnsQuestion> questionIn(std::string_view body) {
    DnsQuestion question;
    std::size_t at = 0;
    while (at < body.size() && body[at] != 0) {
        const std::size_t size = static_cast<unsigned char>(body[at]);
        if (size > 63)
            return std::nullopt;
        question.name.append(at > 0 ? "." : "").append(body.substr(at + 1, size));
        at += size + 1;
    }
    if (at + 1 + NS_QFIXEDSZ > body.size())
        return std::nullopt;
    question.type = ntohs(structOfBytes<std::uint16_t>(body.substr(at + 1)));
    question.bytes = body.substr(0, at + 1 + NS_QFIXEDSZ);
    return question;
}

// Test suites count on names under .invalid having no address.
std::optional<std::string> hostThatMayExist(const std::string& name) {
    try {
        const std::string host = readEndpoint(name, 443).host;
        if (host == foldedCase(name) && !('.' + host).ends_with(".invalid") && !host.ends_with(".arpa"))
            return host;
    } catch (const Error&) { // no rule could name it
    }
    return std::nullopt;
}

// Servers listen on the address of the machine's own name, which /etc/hosts may lack.
bool meansTheRunItself(const std::string& host) {
    return ('.' + host).ends_with(".localhost") || host == machinesOwnName();
}

} // namespace

std::string machinesOwnName() {
    std::array<char, HOST_NAME_MAX + 1> name{};
    ::gethostname(name.data(), name.size() - 1);
    return foldedCase(name.data());
}

std::optional<std::uint32_t> RunResolver::addressOf(const std::string& name) {
    if (meansTheRunItself(name))
        return INADDR_LOOPBACK;
    if (names_.size() >= nameLimit && !addresses_.contains(name))
        return std::nullopt;
    const auto [known, isNew] = addresses_.emplace(name, firstMadeUpAddress + names_.size());
    if (isNew)
        names_.push_back(&known->first);
    return known->second;
}

std::optional<std::string> RunResolver::answer(std::string_view query) {
    constexpr unsigned isAnswerOrOtherOperation = 0xf8;
    if (query.size() < NS_HFIXEDSZ || (static_cast<unsigned char>(query[2]) & isAnswerOrOtherOperation) != 0)
        return std::nullopt;
    const std::optional<DnsQuestion> question = questionIn(query.substr(NS_HFIXEDSZ));
    const auto reply = [&](unsigned code, const std::string& record = {}) {
        constexpr unsigned authoritativeAndRecursive = 0x8580;
        return std::string(query.substr(0, 2))
            .append(dnsWords(
                {authoritativeAndRecursive | code, question ? 1U : 0U, record.empty() ? 0U : 1U, 0, 0}))
            .append(question ? question->bytes : "")
            .append(record);
    };
    if (!question)
        return reply(ns_r_formerr);
    const bool wantsOtherRecords =
        question->type == ns_t_srv || question->type == ns_t_txt || question->type == ns_t_mx;
    if (wantsOtherRecords && unansweredName_.empty())
        unansweredName_ = question->name;
    const std::optional<std::string> host = hostThatMayExist(question->name);
    if (!host)
        return reply(ns_r_nxdomain);
    if (question->type != ns_t_a)
        return reply(ns_r_noerror);
    const std::optional<std::uint32_t> address = addressOf(*host);
    if (!address)
        return reply(ns_r_servfail);
    constexpr unsigned nameOfTheQuestion = 0xc000 | NS_HFIXEDSZ;
    constexpr unsigned secondsToLive = 3600;
    return reply(ns_r_noerror, dnsWords({nameOfTheQuestion, ns_t_a, ns_c_in, 0, secondsToLive, NS_INADDRSZ}) +
                                   bytesOfStruct(htonl(*address)));
}

std::string RunResolver::hostAt(in_addr address) const {
    if (const std::uint32_t index = ntohl(address.s_addr) - firstMadeUpAddress; index < names_.size())
        return *names_[index];
    std::array<char, INET_ADDRSTRLEN> text{};
    return ::inet_ntop(AF_INET, &address, text.data(), text.size());
}

} // namespace grantscope
