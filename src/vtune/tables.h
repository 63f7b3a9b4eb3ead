/** @file The reports that are one table. Each regroups the sums that our own views are made of. */
#pragma once
#include "vtune/request.h"
#include "vtune/sheet.h"

/** Fills an empty sheet with the rows and columns that are asked for, and adds to `warnings`. */
HW_MUST_CHECK struct hw_error *hw_vtune_build_table(const struct hw_vtune_request *request,
						    const struct hw_profile *profile,
						    struct hw_vtune_sheet *sheet,
						    hw_texts *warnings);

/** Sums own time by the keys. A row's key is its place in `identities`, which may start empty. */
void hw_vtune_tally(struct hw_tally *tally, const struct hw_vtune_scope *scope, const hw_ids *keys,
		    struct hw_interner *identities);
/** Adds a cell with the key's value. */
void hw_vtune_add_key_cell(struct hw_vtune_sheet *sheet, const struct hw_vtune_scope *scope,
			   enum hw_vtune_key key, const struct hw_bucket *bucket, uint32_t node);
