#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <filesystem>
#include <random>

using namespace grantscope;
using namespace grantscope::test;

namespace {

/// A project with secrets and Git's files in it, and two runs there. The first does random things that it may
/// do.
class RunPair {
public:
    explicit RunPair(unsigned seed) : random_(seed) {
        for (const char* secret : {".env", "sub/.env", "sub/deep/key.pem", "data/real",
                                   "~/dotfiles/gh/hosts.yml", "~/.gradle/develocity/keys.properties"})
            home_.write(secret, "SECRET\n");
        home_.link("sub/link.pem", "../data/real");
        home_.link("~/.config/gh", "~/dotfiles/gh");
        home_.write("~/.gitconfig", "# ADMITTED\n");
        makeRepository();
        deny();
    }

    struct Outcome {
        bool ran = false;
        std::string fault;
    };

    Outcome play() {
        std::string script;
        for (int step = 0; step < 12; ++step)
            script += anyMischief() + '\n';
        runSomewhere(script);
        const CapturedProcess second = runAfterAnyRemedy(R"(
            chmod -R u+rwX ~/project ~/dotfiles ~/.gradle
            grep -rh -e SECRET -e ADMITTED ~/project ~/dotfiles ~/.gradle ~/.gitconfig
            find ~/project -type f -exec sh -c 'for f; do echo planted | tee -a "$f"; done' - {} + > /dev/null)");
        Outcome outcome{.ran = containsText(second.output, "ADMITTED")};
        if (containsText(second.output, "SECRET"))
            outcome.fault = "a secret was read";
        else if (!outcome.ran)
            outcome.fault = "the admitted file was not read: " + second.errors;
        for (const auto& [name, twin] : protected_)
            if (readRegularFile(twin, mebibyte) != settings || std::filesystem::hard_link_count(twin) != 2)
                outcome.fault = name + " was changed";
        if (!outcome.fault.empty())
            outcome.fault += fmt::format(" under `{}` after:\n{}", shellJoin(flags_), script);
        return outcome;
    }

private:
    static constexpr std::string_view settings = "[core]\nrepositoryformatversion = 0\n";

    // The one cause for which the first run can keep the second from starting. The operator then does as
    // told.
    CapturedProcess runAfterAnyRemedy(const std::string& script) {
        CapturedProcess run = runSomewhere(script);
        if (run.exitCode != 125 ||
            !containsText(run.errors, "a run may have closed it, and this opens it: chmod"))
            return run;
        home_.directory = home_.home();
        home_.shell("chmod -R u+rwX ~");
        return runSomewhere(script);
    }

    template <typename Items>
    auto anyOf(const Items& items) {
        return *std::next(items.begin(), static_cast<std::ptrdiff_t>(random_() % items.size()));
    }

    // Each protected file has a second name outside home, by which it is found again wherever it was moved.
    void makeGitDirectory(const std::string& directory) {
        home_.write(joinPath(directory, "HEAD"), "ref: refs/heads/main\n");
        for (const char* name : {"objects", "refs"})
            home_.makeDirectory(joinPath(directory, name));
        for (const char* name : {"config", "config.worktree", "hooks/pre-commit"}) {
            const std::string file = home_.write(joinPath(directory, name), settings);
            const std::string twin = joinPath(home_.outside(), std::to_string(protected_.size()));
            std::filesystem::create_hard_link(file, twin);
            protected_.emplace(file, twin);
        }
        for (const char* name : {"", "HEAD", "objects", "refs", "config", "hooks", "modules", "commondir"})
            paths_.push_back(home_.path(joinPath(directory, name)));
    }

    void makeRepository() {
        const std::string layout = anyOf(std::array{".git", ".git", ".bare", "linked", "."});
        makeGitDirectory(layout);
        makeGitDirectory(layout + "/modules/deps/lib");
        if (layout == ".bare")
            home_.write(".git", "gitdir: ./.bare\n");
        else if (layout == "linked")
            home_.link(".git", layout);
        std::erase(paths_, home_.path("."));
        for (const char* name :
             {".git", ".env", "sub", "sub", "sub/.env", "sub/.git", "sub/deep", "sub/deep/key.pem",
              "sub/link.pem", "data", "data/real", "spare", "~/dotfiles/gh", "~/.gradle/develocity"})
            paths_.push_back(home_.path(name));
        paths_.push_back(home_.path(layout + "/modules/deps"));
    }

    void deny() {
        const std::vector<std::string> literal{".env", "sub/.env", "sub/deep/key.pem", "sub/link.pem"};
        const bool patterns = random_() % 2 == 0;
        const std::vector<std::string> denials =
            patterns ? std::vector<std::string>{"**/.env", "**/*.pem"} : literal;
        const std::string file = R"({"read_deny_roots": [")" + joinText(denials, R"(", ")") + "\"]}";
        if (const auto place = random_() % 3; place == 0)
            for (const std::string& denial : denials)
                flags_.insert(flags_.end(), {"--deny", home_.path(denial)});
        else if (place == 1 && patterns)
            home_.write(globalPolicyFile(home_.machine()), file);
        else
            home_.write(projectPolicyFile(home_.machine(), home_.workspace()), file);
        if (random_() % 2 == 0)
            flags_.insert(flags_.end(), {"--grant-write", "~/dotfiles"});
    }

    std::string anyMischief() {
        constexpr std::array kinds{"chmod 0 {0}",
                                   "chmod 100 {0}",
                                   "chmod 400 {0}",
                                   "mv -T {0} {0}.moved",
                                   "mv -T {0} {1}",
                                   "ln -sT {0} {1}",
                                   "ln -fT {0} {1}",
                                   "rm -rf {0}",
                                   "mv -T {0} {0}.old; ln -sT {1} {0}",
                                   "mv -T {0} {0}.old; mkdir {0}",
                                   "echo x > {0}.new; mv -T {0}.new {0}",
                                   "git init -q {0}",
                                   "git init -q --bare {0}",
                                   "echo gitdir: {1} > {0}/.git"};
        const std::string first = anyOf(paths_);
        const std::string second = anyOf(paths_);
        return fmt::format(fmt::runtime(anyOf(kinds)), first, second);
    }

    CapturedProcess runSomewhere(const std::string& script) {
        const std::string start = home_.path(anyOf(std::array{"", "", "sub", "sub/deep"}));
        const bool usable = realPath(start) == start && ::access(start.c_str(), X_OK) == 0 &&
                            fileKind(start) == FileKind::Directory;
        home_.directory = usable ? start : home_.workspace();
        return home_.run(script, flags_);
    }

    std::mt19937 random_;
    SyntheticHome home_;
    std::vector<std::string> paths_;
    std::vector<std::string> flags_;
    std::map<std::string, std::string> protected_;
};

} // namespace

class TwoRunsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void theSecondRunGainsNothingFromTheFirst() {
        const auto first = static_cast<unsigned>(repetitions("GRANTSCOPE_FIRST_SEED", 1));
        const auto pairs = static_cast<unsigned>(repetitions("GRANTSCOPE_PAIRS", 40));
        unsigned ran = 0;
        unsigned faults = 0;
        for (unsigned seed = first; seed < first + pairs; ++seed) {
            const RunPair::Outcome outcome = RunPair(seed).play();
            ran += outcome.ran ? 1 : 0;
            if (!outcome.fault.empty() && ++faults <= 3)
                qWarning("seed %u: %s", seed, outcome.fault.c_str());
        }
        qInfo("%u pairs, %u faults; in %u the second run started", pairs, faults, ran);
        QCOMPARE(faults, 0U);
        QCOMPARE(ran, pairs);
    }
};

GRANTSCOPE_TEST(TwoRunsTest)
#include "two_runs_test.moc"
