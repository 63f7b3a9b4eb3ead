/** @file Announces and hooks each module that the process has, or loads later. */
#pragma once

/** Under the loader's lock. */
void hw_follow_modules(void);
