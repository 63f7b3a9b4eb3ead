/**
 * @file Names the MPI rank that the others wait for. At each instant, the time of the ranks that
 * wait in MPI is put down to those that do not, in equal parts.
 */
#pragma once
#include "analysis/summary/finder.h"

void hw_find_rank_trouble(struct hw_finder *finder);

/** That takes all that every rank did. */
bool hw_can_blame_ranks(const struct hw_selection *selection);
/** The wall in which the others wait for that rank, or with HW_NONE for any. */
double hw_cost_of_rank_ns(const struct hw_selection *selection, uint32_t rank);
