#pragma once

#include "engine/dialects/claude_code/record.h"
