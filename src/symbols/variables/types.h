/** @file Reads the layouts of types from DWARF, each once. */
#pragma once
#include "symbols/variables/catalog.h"
#include "symbols/variables/layout.h"

/** Set `catalog`, and zero the rest. */
struct hw_types {
	struct hw_catalog *catalog;
	HW_VEC(struct hw_type *) items;
	struct hw_map by_entry;
	struct hw_type unknown;
};

void hw_types_deinit(struct hw_types *types);

/** The type of a variable, which may be stated by the entry that it completes. Never NULL. */
struct hw_type *hw_types_of_variable(struct hw_types *types, const struct hw_die *variable);
/** Reads a class's members. It looks through all units for one only declared. */
void hw_types_open(struct hw_types *types, struct hw_type *type);
