#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace grantscope {

/// Finds text in an editor as it is typed, and wraps around.
class FindBar : public QWidget {
    Q_OBJECT

public:
    explicit FindBar(QPlainTextEdit* editor, QWidget* parent = nullptr);

    void activate();
    void findNext(bool forwards);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void findFrom(int position, bool forwards);
    void dismiss();

    QPlainTextEdit* editor_;
    QLineEdit* field_;
    QLabel* count_;
};

} // namespace grantscope
