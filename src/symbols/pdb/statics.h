/** @file Answers hw_symbols_name_variables from a PDB, which does not say where they are declared.
 */
#pragma once
#include "symbols/common/variable_query.h"
#include "symbols/pdb/pdb.h"

/** Replaces the answers that the PDB knows better. The names last as long as it does. */
void hw_pdb_name_variables(struct hw_pdb *pdb, struct hw_variable_query *queries, size_t count);
