#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <QDir>
#include <QRegularExpression>

using namespace grantscope;
using namespace grantscope::test;

namespace {

QString manualText(const QString& page) {
    return QString::fromStdString(readFile(sourceFile(page.toStdString()), mebibyte));
}

QStringList manualFilesIn(const QString& folder, const QString& pattern) {
    QStringList files = QDir(QString::fromStdString(sourceFile(folder.toStdString()))).entryList({pattern});
    for (QString& file : files)
        file.prepend(folder + '/');
    return files;
}

// The first group of each match. `^` and `$` match at every line.
QStringList groupsMatching(const QString& text, const QString& pattern) {
    QStringList groups;
    for (const QRegularExpressionMatch& match :
         QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text))
        groups << match.captured(1);
    return groups;
}

QStringList fencedBlocks(const QString& text, const QString& language) {
    return groupsMatching(text, "^```" + language + R"(\n([\s\S]*?)^```)");
}

QString proseOfPage(const QString& page) {
    return manualText(page).remove(QRegularExpression(R"(```[\s\S]*?```)"));
}

// Where the page's links and pictures lead, as `PATH#ANCHOR` from the top of the source tree.
QStringList linksOfPage(const QString& page) {
    QStringList links = groupsMatching(proseOfPage(page), R"(\]\((?!https:)([^)]+)\))");
    for (QString& link : links)
        link = link.startsWith('#') ? page + link : QDir::cleanPath(page + "/../" + link);
    return links;
}

bool linkLeadsSomewhere(const QString& link) {
    const QString file = link.section('#', 0, 0);
    if (!QFileInfo::exists(QString::fromStdString(sourceFile(file.toStdString()))))
        return false;
    if (!link.contains('#'))
        return true;
    const QStringList headings = groupsMatching(proseOfPage(file), "^#+ (.*)$");
    return std::ranges::any_of(headings, [&link](const QString& heading) {
        return heading.toLower().remove(QRegularExpression(R"([^\w -])")).replace(' ', '-') ==
               link.section('#', 1);
    });
}

// In quoted output, `…` stands for any text, and on a line of its own for any number of lines.
bool printedAsQuoted(const QString& printed, QString quoted) {
    QStringList parts = quoted.replace("\n…\n", "\n…").split("…");
    for (QString& part : parts)
        part = QRegularExpression::escape(part);
    return QRegularExpression(QRegularExpression::anchoredPattern(parts.join(R"([\s\S]*)")))
        .match(printed)
        .hasMatch();
}

} // namespace

class ManualTest : public QObject {
    Q_OBJECT

private slots:
    void everyLinkLeadsToAFileAndAHeading() {
        QVERIFY(linkLeadsSomewhere("docs/policy.md#restrict-files"));
        QVERIFY(!linkLeadsSomewhere("docs/policy.md#restrict"));
        QVERIFY(!linkLeadsSomewhere("docs/absent.md"));

        QStringList broken;
        for (const QString& page : manualFilesIn("docs", "*.md") + QStringList{"README.md", "CHANGELOG.md"})
            for (const QString& link : linksOfPage(page))
                if (!linkLeadsSomewhere(link))
                    broken << page + ": " + link;
        QCOMPARE(broken.join('\n'), "");
    }

    void everyPageThatTheCodeNamesExists() {
        const QString named = QString::fromStdString(SyntheticHome().shell(
            "cd " + shellQuote(sourceFile(".")) +
            "; grep -rhoE 'docs/[a-z-]+[.]md(#[a-z-]+)?' engine model gui resources installer"));
        QVERIFY(named.contains("docs/tour.md#glossary"));
        for (const QString& link : named.split('\n', Qt::SkipEmptyParts))
            QVERIFY2(linkLeadsSomewhere(link), qPrintable(link));
    }

    void everyPageIsInTheReadmeAndEveryPictureIsShown() {
        const QStringList contents = groupsMatching(manualText("README.md"), R"(^\| \[[^\]]+\]\(([^)]+)\))");
        QStringList links = linksOfPage("README.md");
        for (const QString& page : manualFilesIn("docs", "*.md")) {
            QVERIFY2(contents.contains(page), qPrintable(page));
            links << linksOfPage(page);
        }
        for (const QString& picture : manualFilesIn("docs/images", "*.png"))
            QVERIFY2(links.contains(picture), qPrintable(picture));
    }

    void theToursCommandsPrintWhatItQuotes() {
        REQUIRE_SANDBOX();
        const QString tour = manualText("docs/tour.md");
        const QString specification = fencedBlocks(tour, "yaml").value(0);
        QCOMPARE(specification, manualText("resources/toolchains/templates/command.yaml"));

        SyntheticHome home;
        home.write("~/hello.yaml", specification.toStdString());
        home.environment["PATH"] += ':' + parentPath(cliProgram());
        const QStringList steps =
            fencedBlocks(tour, "console")
                .join("")
                .split(QRegularExpression(R"(^\$ )", QRegularExpression::MultilineOption),
                       Qt::SkipEmptyParts);
        QCOMPARE(steps.size(), 7);
        for (const QString& step : steps) {
            // Status 1 is an answer, such as a refusal or a difference.
            const QString printed = QString::fromStdString(
                home.shell(step.section('\n', 0, 0).toStdString() + " 2>&1 || [ $? = 1 ]"));
            QVERIFY2(printedAsQuoted(printed, step.section('\n', 1)),
                     qPrintable(step + "printed:\n" + printed));
        }
    }
};

GRANTSCOPE_TEST(ManualTest)
#include "manual_test.moc"
