#pragma once

#include "engine/policy/git/git_config.h"
#include "engine/sandbox/held/baseline.h"

#include <functional>

// What in Git's own files makes it run a program.
namespace grantscope {

/// Whether a `core.worktree` of that value is the repository's own checkout.
using CheckoutTest = std::function<bool(const std::string&)>;

/// Nothing if the change from `before` to `after` makes Git run nothing new. Otherwise the text to stand in
/// its place until it is accepted. Null `before` means a new file.
std::optional<std::string> settingsMeanwhile(const HeldLists& lists, const std::string* before,
                                             const std::string& after, const CheckoutTest& isOwnCheckout);

/// The same for the steps or the strategy of a rebase.
std::optional<std::string> stepsMeanwhile(const HeldLists& lists, std::string_view before,
                                          std::string_view after);

/// Whether the two have the same settings, leaving aside `core.hooksPath`.
bool differOnlyInHooksPath(std::string_view settings, std::string_view other);

/// The words of the command that Git runs for this setting; none for most settings.
std::vector<std::string> commandWordsOf(const HeldLists& lists, const GitSetting& setting);

/// The path in a `.git` file or a `commondir`, exactly as Git takes it.
std::optional<std::string> pathInPointer(std::string_view name, std::string_view content);

/// The paths that a Git directory's index has as submodules. `git status` enters each.
std::vector<std::string> submodulesInIndex(const std::string& gitDirectory);

} // namespace grantscope
