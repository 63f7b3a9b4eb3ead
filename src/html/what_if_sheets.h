/** @file The sheets of predictions: as many tables of `report what-if` as a budget allows. */
#pragma once
#include "html/builder.h"

void hw_add_what_if_sheets(struct hw_builder *builder);
