/**
 * @file Names the MPI rank that the others wait for. At each instant, the time of the ranks that
 * wait in MPI is put down to those that do not, in equal parts.
 */
#pragma once
#include "analysis/summary/finder.h"

void hw_find_rank_trouble(struct hw_finder *finder);
