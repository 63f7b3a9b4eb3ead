/** @file Names each lock from the best source that it has, and folds those that are alike. */
#pragma once
#include "profile/sync/syncs.h"

/** Gives the locks their names and families, and tells the idle from the contended. */
void hw_name_locks(struct hw_syncs *syncs);
