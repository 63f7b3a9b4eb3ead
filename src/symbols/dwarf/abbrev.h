/** @file A table of abbreviations: the layouts of a unit's entries. */
#pragma once
#include "symbols/dwarf/unit.h"

struct hw_abbrev_field {
	uint32_t form;
	enum hw_attribute attribute;
	uint64_t implicit_value;
};

struct hw_abbrev {
	uint64_t code;
	uint64_t present;
	uint32_t tag;
	size_t first_field, end_field;
	bool has_children;
};

struct hw_abbrevs {
	HW_VEC(struct hw_abbrev) items; ///< By ascending code.
	HW_VEC(struct hw_abbrev_field) fields;
};

/** Empty if the table is damaged. */
struct hw_abbrevs *hw_abbrevs_create(struct hw_section *section, uint64_t offset);
void hw_abbrevs_destroy(struct hw_abbrevs *abbrevs);

static inline const struct hw_abbrev *hw_abbrevs_find(const struct hw_abbrevs *abbrevs,
						      uint64_t code)
{
	// Compilers number them 1, 2, 3...
	if (code - 1 < abbrevs->items.count && abbrevs->items.at[code - 1].code == code)
		return &abbrevs->items.at[code - 1];
	size_t rank = hw_vec_rank(&abbrevs->items, code, code);
	return rank && abbrevs->items.at[rank - 1].code == code ? &abbrevs->items.at[rank - 1]
								: NULL;
}
