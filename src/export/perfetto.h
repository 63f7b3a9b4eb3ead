/** @file Perfetto's trace format. */
#pragma once
#include "export/export.h"

void hw_write_perfetto(const struct hw_export *export, hw_buffer *to);
