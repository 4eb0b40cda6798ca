#include "engine/policy/files/hidden_before.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/operator_file.h"

namespace grantscope {
namespace {

// Each path ends in a NUL, since a name may hold any other byte.
std::string hiddenSecretsFile(const Machine& machine) {
    return joinPath(machine.ownHome(XdgHome::State), "hidden-secrets");
}

std::set<std::string> hiddenAfter(const Policy& policy, std::set<std::string> paths) {
    std::erase_if(paths, [&policy](const std::string& path) {
        const Reason reason = policy.judgeReal(path, Access::Read).reason;
        return reason == Reason::Workspace || reason == Reason::Repository ||
               fileKind(path) == FileKind::Absent;
    });
    for (const Rule& rule : policy.rules())
        if (rule.reason == Reason::Secret && policy.tree().nearest(rule.real).standing.masksHoles)
            paths.insert(rule.real);
    return paths;
}

} // namespace

std::set<std::string> secretsHiddenBefore(const Machine& machine) {
    const std::string file = hiddenSecretsFile(machine);
    const std::string text = fileKind(file) == FileKind::Absent ? "" : readFile(file, 64 * mebibyte);
    std::set<std::string> paths;
    for (const std::string_view path : splitText(text, '\0'))
        if (path.starts_with('/'))
            paths.emplace(path);
    return paths;
}

void rememberHiddenSecrets(const Policy& policy) {
    const Machine& machine = policy.machine();
    if (const std::set<std::string> known = secretsHiddenBefore(machine); hiddenAfter(policy, known) == known)
        return;
    const OperatorFile file = OperatorFile::inOwnHome(machine, hiddenSecretsFile(machine));
    const Descriptor lock = file.lock();
    std::string text;
    for (const std::string& path : hiddenAfter(policy, secretsHiddenBefore(machine)))
        text.append(path).append(1, '\0');
    file.save(text);
}

} // namespace grantscope
