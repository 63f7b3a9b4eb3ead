/** @file The lines of one compiled function, and of the calls that are inlined into it. */
#pragma once
#include "symbols/pdb/module.h"

/** Fills in the body's sites and rows, unless that is done. It gets none if they are damaged. */
void hw_pdb_read_lines(struct hw_pdb_module *module, struct hw_pdb_body *body);
/** The innermost inlined call at an address, or HW_NONE. */
uint32_t hw_pdb_site_at(const struct hw_pdb_body *body, uint64_t elf_addr);
/**
 * A site's row at an address, or with HW_NONE the body's own; or NULL. Where the site has a call
 * inlined, that is the line of the call.
 */
const struct hw_pdb_row *hw_pdb_row_at(const struct hw_pdb_body *body, uint32_t site,
				       uint64_t elf_addr);
