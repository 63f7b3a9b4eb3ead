/**
 * @file Shares each phase's changed work out again, where it is dealt on demand or is to be
 * balanced. No work moves between threads: each part is stretched or shrunk to its new load.
 */
#pragma once
#include "profile/replay/lengths.h"

void hw_deal_again(struct hw_lengths *lengths, const struct hw_script *script,
		   const struct hw_replay_change *change, enum hw_outlook outlook);
