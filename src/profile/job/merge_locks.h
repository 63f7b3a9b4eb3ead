/** @file Adds a rank's locks to the job's. The ranks' copies of a lock are one family. */
#pragma once
#include "profile/job/merger.h"

void hw_merge_locks(struct hw_merger *merger);
