/** @file Folded stacks: `main;work 30`. The format has no header, no unit and no escapes. */
#pragma once
#include "export/export.h"

void hw_write_folded(const struct hw_export *export, hw_buffer *to);
