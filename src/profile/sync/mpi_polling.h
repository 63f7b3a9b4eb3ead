/**
 * @file Splits off the time in which a thread polled inside MPI. Each sample speaks for the running
 * time nearest to it. A rank that yields its CPU as it polls draws next to no samples, but shows as
 * a series of very brief runs.
 */
#pragma once
#include "profile/sync/syncs.h"

/** It notes in `polls` where each thread polled. */
void hw_split_at_mpi_polling(const struct hw_syncs *syncs);
