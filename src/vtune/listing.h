/** @file -source-object, which is our `lines` or `asm` of the object's own time. */
#pragma once
#include "vtune/tables.h"

/** The rows of -source-object: our `lines` or `asm`. Warnings live in the sheet's arena. */
HW_MUST_CHECK struct hw_error *hw_vtune_fill_listing(const struct hw_vtune_request *request,
						     const struct hw_vtune_scope *scope,
						     struct hw_vtune_sheet *sheet,
						     hw_texts *warnings);
