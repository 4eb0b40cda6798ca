#include "model/run/terminal_screen.h"

#include <QRegularExpression>
#include <fmt/format.h>
#include <map>
#include <vterm.h>

namespace grantscope {
namespace {

// libvterm does not move a saved cursor when the screen shrinks, and then indexes its tables with it. So each
// has room for the largest screen.
constexpr int longestSide = 1000;
VTermAllocatorFunctions roomyAllocator{
    [](std::size_t size, void* /*unused*/) { return std::calloc(1, size + std::size_t{16} * longestSide); },
    [](void* block, void* /*unused*/) { std::free(block); }};

VTermModifier modifiersOf(Qt::KeyboardModifiers modifiers) {
    return static_cast<VTermModifier>((modifiers.testFlag(Qt::ShiftModifier) ? VTERM_MOD_SHIFT : 0) |
                                      (modifiers.testFlag(Qt::AltModifier) ? VTERM_MOD_ALT : 0) |
                                      (modifiers.testFlag(Qt::ControlModifier) ? VTERM_MOD_CTRL : 0));
}

VTermKey namedKeyOf(int key) {
    static const std::map<int, VTermKey> named{
        {Qt::Key_Return, VTERM_KEY_ENTER},  {Qt::Key_Enter, VTERM_KEY_ENTER},
        {Qt::Key_Tab, VTERM_KEY_TAB},       {Qt::Key_Backtab, VTERM_KEY_TAB},
        {Qt::Key_Escape, VTERM_KEY_ESCAPE}, {Qt::Key_Backspace, VTERM_KEY_BACKSPACE},
        {Qt::Key_Up, VTERM_KEY_UP},         {Qt::Key_Down, VTERM_KEY_DOWN},
        {Qt::Key_Left, VTERM_KEY_LEFT},     {Qt::Key_Right, VTERM_KEY_RIGHT},
        {Qt::Key_Insert, VTERM_KEY_INS},    {Qt::Key_Delete, VTERM_KEY_DEL},
        {Qt::Key_Home, VTERM_KEY_HOME},     {Qt::Key_End, VTERM_KEY_END},
        {Qt::Key_PageUp, VTERM_KEY_PAGEUP}, {Qt::Key_PageDown, VTERM_KEY_PAGEDOWN}};
    if (key >= Qt::Key_F1 && key <= Qt::Key_F12)
        return static_cast<VTermKey>(VTERM_KEY_FUNCTION(key - Qt::Key_F1 + 1));
    const auto found = named.find(key);
    return found != named.end() ? found->second : VTERM_KEY_NONE;
}

TerminalGrid::Area areaOf(VTermRect rect) {
    return {rect.start_row, rect.end_row, rect.start_col, rect.end_col};
}

} // namespace

struct TerminalScreen::Callbacks {
    static TerminalScreen& of(void* user) { return *static_cast<TerminalScreen*>(user); }

    static int putGlyph(VTermGlyphInfo* glyph, VTermPos place, void* user) {
        TerminalScreen& screen = of(user);
        if (screen.filledLine_ && place.col == 0)
            screen.grid_.markWrapped(place.row - 1);
        const char32_t first = glyph->chars[0];
        screen.grid_.put(place.row, place.col, {first, first != 0 ? glyph->chars[1] : 0, screen.pen_});
        if (glyph->width > 1)
            screen.grid_.put(place.row, place.col + 1, {TerminalCell::rightHalf, 0, screen.pen_});
        const bool fills = place.col + glyph->width >= screen.grid_.columns();
        screen.filledLine_ = fills ? std::optional(QPoint(place.col, place.row)) : std::nullopt;
        return 1;
    }

    static int moveCursor(VTermPos place, VTermPos /*former*/, int /*visible*/, void* user) {
        if (of(user).filledLine_ != QPoint(place.col, place.row))
            of(user).filledLine_.reset();
        return 1;
    }

    static int scroll(VTermRect rect, int up, int left, void* user) {
        of(user).grid_.scroll(areaOf(rect), up, left, of(user).pen_.background);
        return 1;
    }

    static int erase(VTermRect rect, int /*selective*/, void* user) {
        of(user).grid_.erase(areaOf(rect), of(user).pen_.background);
        return 1;
    }

    static TerminalColour colourOf(VTermColor colour, void* user) {
        if (VTERM_COLOR_IS_DEFAULT_FG(&colour) || VTERM_COLOR_IS_DEFAULT_BG(&colour))
            return {};
        if (VTERM_COLOR_IS_INDEXED(&colour) && colour.indexed.idx < 16)
            return {TerminalColour::Numbered, colour.indexed.idx};
        vterm_state_convert_color_to_rgb(vterm_obtain_state(of(user).terminal_), &colour);
        return {TerminalColour::Exact, colour.rgb.red, colour.rgb.green, colour.rgb.blue};
    }

    static int setPen(VTermAttr attribute, VTermValue* value, void* user) {
        TerminalPen& pen = of(user).pen_;
        if (attribute == VTERM_ATTR_FOREGROUND)
            pen.foreground = colourOf(value->color, user);
        else if (attribute == VTERM_ATTR_BACKGROUND)
            pen.background = colourOf(value->color, user);
        else if (attribute == VTERM_ATTR_BOLD)
            pen.bold = value->boolean != 0;
        else if (attribute == VTERM_ATTR_ITALIC)
            pen.italic = value->boolean != 0;
        else if (attribute == VTERM_ATTR_UNDERLINE)
            pen.underline = value->number != 0;
        else if (attribute == VTERM_ATTR_STRIKE)
            pen.strike = value->boolean != 0;
        else if (attribute == VTERM_ATTR_REVERSE)
            pen.reverse = value->boolean != 0;
        return 1;
    }

    static int setProperty(VTermProp property, VTermValue* value, void* user) {
        if (property == VTERM_PROP_ALTSCREEN)
            of(user).grid_.showAlternate(value->boolean != 0);
        else if (property == VTERM_PROP_CURSORVISIBLE)
            of(user).showsCursor_ = value->boolean != 0;
        else if (property == VTERM_PROP_MOUSE)
            of(user).wantsMouse_ = value->number != VTERM_PROP_MOUSE_NONE;
        return 1;
    }

    static constexpr VTermStateCallbacks table{.putglyph = putGlyph,
                                               .movecursor = moveCursor,
                                               .scrollrect = scroll,
                                               .erase = erase,
                                               .setpenattr = setPen,
                                               .settermprop = setProperty};
};

TerminalSize possibleSize(TerminalSize size) {
    return {std::clamp(size.rows, 2, longestSide), std::clamp(size.columns, 10, longestSide)};
}

TerminalScreen::TerminalScreen(TerminalSize size, Keyboard keyboard)
    : keyboard_(std::move(keyboard)), grid_(possibleSize(size).rows, possibleSize(size).columns),
      terminal_(vterm_new_with_allocator(grid_.rows(), grid_.columns(), &roomyAllocator, nullptr)) {
    vterm_set_utf8(terminal_, 1);
    vterm_output_set_callback(
        terminal_,
        [](const char* bytes, std::size_t count, void* user) {
            Callbacks::of(user).keyboard_({bytes, count});
        },
        this);
    VTermState* state = vterm_obtain_state(terminal_);
    vterm_state_set_callbacks(state, &Callbacks::table, this);
    vterm_state_reset(state, 1);
}

TerminalScreen::~TerminalScreen() {
    vterm_free(terminal_);
}

std::unique_lock<std::mutex> TerminalScreen::takeTurn() const {
    const std::scoped_lock waiting(queue_);
    return std::unique_lock(lock_);
}

void TerminalScreen::feed(std::string_view bytes) {
    constexpr std::size_t perTurn = 512;
    for (std::size_t at = 0; at < bytes.size(); at += perTurn) {
        const auto turn = takeTurn();
        const std::string safe = filter_.pass(bytes.substr(at, perTurn));
        vterm_input_write(terminal_, safe.data(), safe.size());
        ++version_;
    }
}

void TerminalScreen::resize(TerminalSize size) {
    const auto [rows, columns] = possibleSize(size);
    const auto turn = takeTurn();
    if (rows == grid_.rows() && columns == grid_.columns())
        return;
    VTermPos cursor{};
    vterm_state_get_cursorpos(vterm_obtain_state(terminal_), &cursor);
    const auto [row, column] = grid_.resize(rows, columns, cursor.row, cursor.col);
    vterm_set_size(terminal_, rows, columns);
    // The margins go, as in xterm. The filter has left libvterm between two sequences.
    const std::string settle = fmt::format("\x1b[r\x1b[s\x1b[{};{}H", row + 1, column + 1);
    vterm_input_write(terminal_, settle.data(), settle.size());
    ++version_;
}

TerminalScreen::Extent TerminalScreen::extent() const {
    const auto turn = takeTurn();
    return {grid_.firstLine(), grid_.screenLine(), grid_.droppedLines(), grid_.showsAlternate(), wantsMouse_};
}

TerminalScreen::Picture TerminalScreen::picture(std::optional<std::int64_t> topLine) const {
    const auto turn = takeTurn();
    Picture taken{std::clamp(topLine.value_or(grid_.screenLine()), grid_.firstLine(), grid_.screenLine())};
    taken.lines.reserve(static_cast<std::size_t>(grid_.rows()));
    for (int row = 0; row < grid_.rows(); ++row)
        taken.lines.push_back(grid_.line(taken.topLine + row));
    VTermPos cursor{};
    vterm_state_get_cursorpos(vterm_obtain_state(terminal_), &cursor);
    if (showsCursor_)
        taken.cursor = {grid_.screenLine() + cursor.row, cursor.col};
    return taken;
}

QString TerminalScreen::text(TerminalPlace from, TerminalPlace to) const {
    const auto turn = takeTurn();
    return grid_.text(from, to);
}

QString TerminalScreen::text() const {
    QString all = text({}, {std::numeric_limits<std::int64_t>::max()});
    while (all.endsWith('\n'))
        all.chop(1);
    return all;
}

bool TerminalScreen::press(int key, Qt::KeyboardModifiers modifiers, const QString& text) {
    const auto turn = takeTurn();
    const bool alt = modifiers.testFlag(Qt::AltModifier);
    if (const VTermKey named = namedKeyOf(key); named != VTERM_KEY_NONE) {
        // With Shift or Ctrl, libvterm would send codes for these that few programs know.
        const bool isCharacter =
            named == VTERM_KEY_ENTER || named == VTERM_KEY_BACKSPACE || named == VTERM_KEY_ESCAPE;
        vterm_keyboard_key(terminal_, named,
                           modifiersOf(isCharacter ? modifiers & Qt::AltModifier : modifiers));
        return true;
    }
    const bool isControl = modifiers.testFlag(Qt::ControlModifier) &&
                           (key == Qt::Key_Space || (key >= Qt::Key_At && key <= Qt::Key_Underscore));
    const std::string bytes = isControl ? std::string(1, static_cast<char>(key & 0x1F)) : text.toStdString();
    if (!bytes.empty())
        keyboard_(alt ? '\x1b' + bytes : bytes);
    return !bytes.empty();
}

void TerminalScreen::paste(const QString& text) {
    // An escape in it could end the paste early, and have the rest taken as typed.
    static const QRegularExpression controls(R"([\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f])");
    const QString plain = QString(text).remove(controls).replace("\r\n", "\r").replace('\n', '\r');
    const auto turn = takeTurn();
    vterm_keyboard_start_paste(terminal_);
    keyboard_(plain.toStdString());
    vterm_keyboard_end_paste(terminal_);
}

void TerminalScreen::useMouse(QPoint cell, int button, bool pressed, Qt::KeyboardModifiers modifiers) {
    const auto turn = takeTurn();
    vterm_mouse_move(terminal_, cell.y(), cell.x(), modifiersOf(modifiers));
    if (button != 0)
        vterm_mouse_button(terminal_, button, pressed, modifiersOf(modifiers));
}

} // namespace grantscope
