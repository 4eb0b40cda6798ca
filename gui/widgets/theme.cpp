#include "gui/widgets/theme.h"

#include "gui/widgets/flat_style.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace grantscope {
namespace {

QColor blend(const QColor& from, const QColor& to, float share) {
    const auto mix = [share](float a, float b) { return a + (b - a) * share; };
    return QColor::fromRgbF(mix(from.redF(), to.redF()), mix(from.greenF(), to.greenF()),
                            mix(from.blueF(), to.blueF()));
}

QPalette ownPalette(bool dark) {
    const QColor window(dark ? 0x1E2127 : 0xF4F5F7);
    const QColor base(dark ? 0x16181D : 0xFFFFFF);
    const QColor text(dark ? 0xE3E6EB : 0x1C2128);
    const QColor accent(dark ? 0x3B76E1 : 0x2563EB);
    QPalette palette(dark ? QColor(0x2C313A) : base, window);
    for (const QPalette::ColorRole role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, blend(text, window, 0.55F));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::AlternateBase, blend(base, text, 0.025F));
    palette.setColor(QPalette::PlaceholderText, blend(text, base, 0.42F));
    palette.setColor(QPalette::Highlight, accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, dark ? QColor(0x79AAFF) : accent);
    return palette;
}

class ThemedIconEngine : public QIconEngine {
public:
    ThemedIconEngine(QString name, Tone tone) : name_(std::move(name)), tone_(tone) {}

    QIconEngine* clone() const override { return new ThemedIconEngine(name_, tone_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        const QPalette palette = QApplication::palette();
        const QColor colour = mode == QIcon::Disabled ? palette.color(QPalette::Disabled, QPalette::Text)
                              : mode == QIcon::Selected
                                  ? palette.color(QPalette::HighlightedText)
                                  : toneColour(state == QIcon::On ? Tone::Info : tone_, palette);
        const QString key = QStringLiteral("%1 %2 %3").arg(name_, colour.name()).arg(size.width());
        QPixmap drawn;
        if (QPixmapCache::find(key, &drawn))
            return drawn;
        drawn = QPixmap(size);
        drawn.fill(Qt::transparent);
        if (QFile file(":/icons/" + name_ + ".svg"); file.open(QIODevice::ReadOnly)) {
            QPainter painter(&drawn);
            QSvgRenderer(file.readAll().replace("currentColor", colour.name().toLatin1())).render(&painter);
        }
        QPixmapCache::insert(key, drawn);
        return drawn;
    }

private:
    QString name_;
    Tone tone_;
};

} // namespace

void applyAppearance(Appearance appearance) {
    static const bool desktopIsDark = [] {
        const bool dark = isDark(QApplication::palette());
        QApplication::setStyle(new FlatStyle);
        return dark;
    }();
    QApplication::setPalette(
        ownPalette(appearance == Appearance::System ? desktopIsDark : appearance == Appearance::Dark));
}

bool isDark(const QPalette& palette) {
    return palette.color(QPalette::Window).lightness() < 128;
}

// Each has a contrast of at least 4.5 to 1 on its base.
QColor toneColour(Tone tone, const QPalette& palette) {
    switch (tone) {
    case Tone::Plain:
        return palette.color(QPalette::Active, QPalette::Text);
    case Tone::Muted:
        return blend(palette.color(QPalette::Active, QPalette::Text), palette.color(QPalette::Base), 0.34F);
    case Tone::Good:
        return QColor(QRgb{isDark(palette) ? 0x5FCB85U : 0x15733AU});
    case Tone::Warning:
        return QColor(QRgb{isDark(palette) ? 0xE5B454U : 0x8A5A00U});
    case Tone::Bad:
        return QColor(QRgb{isDark(palette) ? 0xFF8585U : 0xC0262DU});
    case Tone::Info:
        return QColor(QRgb{isDark(palette) ? 0x79AAFFU : 0x1D56D1U});
    }
    return {};
}

QColor toneFill(Tone tone, const QPalette& palette) {
    return blend(palette.color(QPalette::Base), toneColour(tone, palette), isDark(palette) ? 0.16F : 0.11F);
}

QColor selectionFill(const QPalette& palette) {
    return blend(palette.color(QPalette::Active, QPalette::Base),
                 palette.color(QPalette::Active, QPalette::Highlight), isDark(palette) ? 0.33F : 0.18F);
}

QColor lineColour(const QPalette& palette) {
    return blend(palette.color(QPalette::Window), palette.color(QPalette::Active, QPalette::WindowText),
                 0.15F);
}

QIcon themedIcon(const QString& name, Tone tone) {
    return QIcon(new ThemedIconEngine(name, tone));
}

QIcon toneIcon(Tone tone) {
    switch (tone) {
    case Tone::Plain:
    case Tone::Muted:
        return themedIcon("muted", tone);
    case Tone::Good:
        return themedIcon("good", tone);
    case Tone::Warning:
        return themedIcon("warning", tone);
    case Tone::Bad:
        return themedIcon("bad", tone);
    case Tone::Info:
        return themedIcon("info", tone);
    }
    return {};
}

QFont fixedFont() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setStyleHint(QFont::Monospace);
    font.setPointSizeF(QApplication::font().pointSizeF());
    return font;
}

} // namespace grantscope
