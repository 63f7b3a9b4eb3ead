/** @file The inside of an image, for the files of this layer. */
#pragma once
#include "unwind/image/image.h"
#include "unwind/image/lookup.h"
#include "unwind/rules/tables.h"

struct hw_image {
	struct hw_binary *binary;
	uint64_t data_start, data_end; ///< Around the writable segments.
	struct hw_unwind_tables *tables;
	struct hw_lookups lookups;
	struct hw_imports imports; ///< Read on first use, as are the exports.
	struct hw_exports exports;
	hw_address_ranges export_starts; ///< By address; an id is an export's. Made on first use.
};
