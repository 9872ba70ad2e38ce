#pragma once

/// Marks what libsymwalk exports; everything else is hidden.
#define SYMWALK_API __attribute__((visibility("default")))
