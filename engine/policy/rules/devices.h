#pragma once

#include <optional>
#include <string>
#include <string_view>

// A run has a /dev of its own. A write grant that names one of the machine's devices adds it there.
namespace grantscope {

/// Whether every run's own /dev has the real path, which lies beneath /dev.
bool isInEveryRunsDev(std::string_view realPath);

/// Why a write grant of this real path beneath /dev would admit nothing. Nothing if it admits a device.
std::optional<std::string> deviceProblem(const std::string& realPath);

/// Whether a write grant of the real path admits a device.
bool isGrantableDevice(const std::string& realPath);

/// Whether it is a character or block device, wherever it lies.
bool isDeviceFile(const std::string& realPath);

} // namespace grantscope
