/** @file The locks, and each wait for one, cut where its holder changes. */
#pragma once
#include "html/builder.h"

void hw_add_lock_sheets(struct hw_builder *builder);
