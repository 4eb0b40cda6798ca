#pragma once

#include <QDialog>

class QLineEdit;
class QListWidget;
class QTextBrowser;

namespace grantscope {

/// The manual, compiled in, with a list of its pages and a search through all of them.
class ManualDialog : public QDialog {
    Q_OBJECT

public:
    explicit ManualDialog(QWidget* parent);

    /// Such as `docs/policy.md#presets`.
    void showLink(const QString& link);

private:
    void listPages();
    void showChosenPage();
    void follow(const QUrl& link);
    void search();
    void findNext();

    QLineEdit* search_;
    QListWidget* pages_;
    QTextBrowser* text_;
};

} // namespace grantscope
