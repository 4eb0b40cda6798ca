#include "engine/policy/variables/certificates.h"

#include "engine/base/files.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/variables/environment_lists.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::string_view trustStoreOption = "-Djavax.net.ssl.trustStore";

std::string_view withoutQuotes(std::string_view value) {
    const bool quoted =
        value.size() >= 2 && (value.front() == '"' || value.front() == '\'') && value.back() == value.front();
    return quoted ? value.substr(1, value.size() - 2) : value;
}

// These formats all have `key = value` or `key: value` on a line of its own.
std::vector<std::string_view> valuesOfSetting(std::string_view text, std::string_view key) {
    std::vector<std::string_view> values;
    for (std::string_view line : splitText(withoutByteOrderMark(text), '\n')) {
        line = trimmed(line);
        if (!line.starts_with(key))
            continue;
        line = trimmed(line.substr(key.size()));
        if (line.starts_with('=') || line.starts_with(':'))
            values.push_back(withoutQuotes(trimmed(line.substr(1, line.find(" #") - 1))));
    }
    return values;
}

// As written, so that quotes around a path with spaces stay.
std::vector<std::string> trustOptionsIn(std::string_view options) {
    std::vector<std::string> words(1);
    char quote = 0;
    for (const char letter : options) {
        if (quote == 0 && (letter == ' ' || letter == '\t' || letter == '\n'))
            words.emplace_back();
        else
            words.back() += letter;
        if (letter == quote)
            quote = 0;
        else if (quote == 0 && (letter == '"' || letter == '\''))
            quote = letter;
    }
    std::erase_if(words,
                  [](const std::string& word) { return !withoutQuotes(word).starts_with(trustStoreOption); });
    return words;
}

} // namespace

std::vector<NamedCertificates> namedCertificates(const Machine& machine) {
    const CertificateLists& lists = certificateLists();
    std::vector<NamedCertificates> found;
    const auto add = [&](std::string_view path, NamedCertificates named) {
        if (!path.starts_with('/') && !path.starts_with("~/"))
            return;
        named.path = machine.expand(path, "/");
        found.push_back(std::move(named));
    };
    for (const std::string& name : lists.variables) {
        const std::string value = machine.variable(name).value_or("");
        for (const std::string_view path :
             name == "SSL_CERT_DIR" ? splitText(value, ':') : std::vector<std::string_view>{value})
            add(path, {.namedBy = name});
    }
    for (const std::string& name : lists.javaOptions)
        for (const std::string& option : trustOptionsIn(machine.variable(name).value_or("")))
            if (const std::string_view rest = withoutQuotes(option).substr(trustStoreOption.size());
                rest.starts_with('='))
                add(withoutQuotes(rest.substr(1)), {.namedBy = name});
    for (const CertificateSetting& setting : lists.settings) {
        const std::string file = machine.locateForTool(setting.file);
        const std::string text = readRegularFile(file, mebibyte).value_or("");
        for (const std::string_view path : valuesOfSetting(text, setting.key))
            add(path,
                {{}, fmt::format("{} in {}", setting.key, machine.abbreviate(file)), file, setting.variable});
    }
    return found;
}

bool holdsOnlyCertificates(std::string_view bytes) {
    const auto has = [bytes](std::string_view part) { return bytes.find(part) != std::string_view::npos; };
    // Java's stores mark each key with an object identifier, which stays outside what they encrypt.
    constexpr std::array marksOfKeys{"PRIVATE KEY",
                                     "\x2b\x06\x01\x04\x01\x2a\x02\x11\x01\x01",      // JKS
                                     "\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x01",  // PKCS #12: keyBag
                                     "\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x02",  // pkcs8ShroudedKeyBag
                                     "\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x05"}; // secretBag
    const bool isJks = bytes.starts_with("\xfe\xed\xfe\xed");
    const bool isPkcs12 =
        bytes.starts_with('\x30') && bytes.substr(0, 12).find("\x02\x01\x03\x30") != std::string_view::npos;
    const bool isPem = has("-----BEGIN CERTIFICATE-----") || has("-----BEGIN TRUSTED CERTIFICATE-----");
    return (isJks || isPkcs12 || isPem) && std::ranges::none_of(marksOfKeys, has);
}

std::vector<std::string> passOnTrust(const Machine& machine, Environment& ofRun) {
    for (const NamedCertificates& named : namedCertificates(machine))
        if (!named.variable.empty())
            ofRun.emplace(named.variable, named.path);
    std::vector<std::string> hints;
    for (const std::string& name : certificateLists().javaOptions) {
        for (const std::string& option : trustOptionsIn(machine.variable(name).value_or(""))) {
            // Every JDK comes with that password, so it is no secret.
            const std::string_view rest = withoutQuotes(option).substr(trustStoreOption.size());
            if (rest.starts_with("Password=") && withoutQuotes(rest.substr(rest.find('=') + 1)) != "changeit")
                hints.push_back(fmt::format("the run got the trust store that {0} names, but not its "
                                            "password; --env {0} passes all of it",
                                            name));
            else
                ofRun[name].append(ofRun[name].empty() ? "" : " ").append(option);
        }
    }
    return hints;
}

} // namespace grantscope
