/** @file Spells the C++ names of a PDB, or of MSVC's demangler, as those of other compilers are. */
#pragma once
#include "base/buffer.h"

/**
 * Appends `` `main'::`2'::<lambda_1>`` as `main::{lambda#1}`, and `pair<char const *,enum Kind>` as
 * `pair<char const*, Kind>`.
 */
void hw_add_respelled(hw_buffer *out, const char *name);
