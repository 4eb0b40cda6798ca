#pragma once

#include "engine/sandbox/terminal/run_control.h"

#include <memory>
#include <termios.h>

namespace grantscope {

/// The terminal at which the operator sits. No run ever gets it: we relay between it and the run's own.
class OperatorTerminal {
public:
    /// The first of our standard streams that is a terminal, or else our controlling one. Null without any.
    static std::unique_ptr<OperatorTerminal> find();

    explicit OperatorTerminal(Descriptor device) : device_(std::move(device)) {}
    OperatorTerminal(const OperatorTerminal&) = delete;
    OperatorTerminal& operator=(const OperatorTerminal&) = delete;
    ~OperatorTerminal() { release(); }

    int descriptor() const { return device_.get(); }
    bool isBehind(int stream) const;
    TerminalSize size() const;

    /// Nothing while another run holds it, since they are then not the operator's.
    std::optional<termios> settings() const;

    bool isForeground() const;

    /// Stops our job, as reading would, until the shell continues it. False if no shell ever can.
    bool stopForInput() const;

    /// Has every key come to us as it is typed. Gives what was typed ahead. Where other programs write to the
    /// terminal too, their line ends must go on being translated.
    std::string hold(bool sharesOutput);
    bool isHeld() const { return before_.has_value(); }
    void release();

    /// What is waiting; nothing once the terminal has hung up.
    std::optional<std::string> readKeys() const;

    /// Shows bytes that another terminal has processed already.
    void show(std::string_view bytes) const;

private:
    bool hasKeys() const;

    Descriptor device_;
    std::optional<termios> before_;
};

} // namespace grantscope
