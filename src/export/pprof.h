/** @file pprof's profile.proto, gzipped. */
#pragma once
#include "export/export.h"

void hw_write_pprof(const struct hw_export *export, hw_buffer *to);
