#include "model/census/census_sources.h"

#include "engine/base/paths.h"
#include "engine/census/history.h"
#include "engine/census/stored.h"
#include "engine/census/words.h"
#include "model/common/text.h"

#include <QDateTime>

namespace grantscope {

std::vector<std::string> knownCensusSources(const Machine& machine) {
    std::vector<std::string> sources{"", exampleCensusSource, upgradeExampleSources[0],
                                     upgradeExampleSources[1]};
    for (const StoredCensus which : {StoredCensus::Latest, StoredCensus::Previous, StoredCensus::Unfinished})
        if (std::string file = storedCensusFile(machine, which); fileKind(file) != FileKind::Absent)
            sources.push_back(std::move(file));
    for (const KeptCensus& baseline : censusBaselines(machine))
        sources.push_back(baseline.file);
    return sources;
}

std::optional<std::pair<std::string, std::string>> lastTwoCensusSources(const Machine& machine) {
    const std::string previous = storedCensusFile(machine, StoredCensus::Previous);
    const std::string latest = storedCensusFile(machine, StoredCensus::Latest);
    if (fileKind(previous) != FileKind::Absent && fileKind(latest) != FileKind::Absent)
        return std::pair(previous, latest);
    // The history outlasts a cleared cache.
    const std::vector<KeptCensus> history = censusHistory(machine);
    return history.size() < 2 ? std::nullopt : std::optional(std::pair(history[1].file, history[0].file));
}

std::string defaultCensusSource(const Machine& machine) {
    const std::string latest = storedCensusFile(machine, StoredCensus::Latest);
    return fileKind(latest) == FileKind::Absent ? exampleCensusSource : latest;
}

QString censusSourceName(const Machine& machine, const std::string& source) {
    if (source.empty())
        return QObject::tr("Published");
    if (source == exampleCensusSource)
        return QObject::tr("Example");
    if (source == upgradeExampleSources[0])
        return QObject::tr("Example, before an upgrade");
    if (source == upgradeExampleSources[1])
        return QObject::tr("Example, after the upgrade");
    if (source == storedCensusFile(machine, StoredCensus::Latest))
        return QObject::tr("This machine, latest");
    if (source == storedCensusFile(machine, StoredCensus::Previous))
        return QObject::tr("This machine, previous");
    if (source == storedCensusFile(machine, StoredCensus::Unfinished))
        return QObject::tr("This machine, unfinished");
    if (const std::optional<std::string> baseline = censusBaselineNameOf(machine, source))
        return QObject::tr("Baseline %1").arg(displayText(*baseline));
    const QString name = displayText(baseName(source));
    const QDateTime time = QDateTime::fromString(name.left(17), "yyyy-MM-dd'T'HHmmss");
    if (time.isValid() && isWithin(source, machine.ownHome(XdgHome::State)))
        return time.toString("yyyy-MM-dd HH:mm:ss 'UTC'");
    return name;
}

QStringList censusOrigin(const CensusReport& report) {
    QStringList parts{displayText(censusDateText(report)), displayText(censusToolsText(report)),
                      QObject::tr("looked at %1").arg(displayText(censusScopeText(report))),
                      displayText(report.distribution)};
    parts.removeAll(QString(""));
    return parts;
}

ReportPtr loadCensusSource(const std::string& source) {
    for (std::size_t side = 0; side < upgradeExampleSources.size(); ++side)
        if (source == upgradeExampleSources.at(side))
            return std::make_shared<const CensusReport>(upgradeExample(upgradeExampleNames.at(side)));
    return std::make_shared<const CensusReport>(source.empty()                  ? publishedCensus()
                                                : source == exampleCensusSource ? exampleCensus()
                                                                                : readCensusReport(source));
}

} // namespace grantscope
