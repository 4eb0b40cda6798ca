#include "model/census/census_sources.h"

#include "engine/base/paths.h"
#include "engine/census/stored.h"
#include "model/common/text.h"

namespace grantscope {

std::vector<std::string> knownCensusSources(const Host& host) {
    std::vector<std::string> sources{"", exampleCensusSource};
    for (const StoredCensus which : {StoredCensus::Latest, StoredCensus::Previous, StoredCensus::Unfinished})
        if (std::string file = storedCensusFile(host, which); fileKind(file) != FileKind::Absent)
            sources.push_back(std::move(file));
    return sources;
}

QString censusSourceName(const Host& host, const std::string& source) {
    if (source.empty())
        return QObject::tr("Published");
    if (source == exampleCensusSource)
        return QObject::tr("Example");
    if (source == storedCensusFile(host, StoredCensus::Latest))
        return QObject::tr("This machine, latest");
    if (source == storedCensusFile(host, StoredCensus::Previous))
        return QObject::tr("This machine, previous");
    if (source == storedCensusFile(host, StoredCensus::Unfinished))
        return QObject::tr("This machine, unfinished");
    return displayText(baseName(source));
}

ReportPtr loadCensusSource(const std::string& source) {
    return std::make_shared<const CensusReport>(source.empty()                  ? publishedCensus()
                                                : source == exampleCensusSource ? exampleCensus()
                                                                                : readCensusReport(source));
}

} // namespace grantscope
