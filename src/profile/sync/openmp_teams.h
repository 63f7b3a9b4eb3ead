/** @file Follows OpenMP's teams: who is in which, and what waits as they gather, work and part. */
#pragma once
#include "profile/sync/sync_reader.h"

/** For a fork, an entry or a join, which must have an object. */
void hw_take_team_row(struct hw_sync_reader *reader, const struct hw_sync_row *row);
void hw_take_leave(struct hw_sync_reader *reader, const struct hw_sync_row *row);
/** For the begin and the end of an OpenMP task. */
void hw_take_work(struct hw_sync_reader *reader, const struct hw_sync_row *row);
void hw_take_worked(struct hw_sync_reader *reader, const struct hw_sync_row *row);
/** `node`; or its team's opening call, if a body made it as a tail call and left no frame. */
uint32_t hw_place_in_team(const struct hw_sync_reader *reader, uint32_t thread, uint32_t node);
