/**
 * @file Brings the runtime into the programs that this one starts. Their environment is left as it
 * was given. What they need to know is in a *handover*, a small mapping named after the child.
 */
#pragma once
#include "runtime/windows/connection.h"

/** Connects by the environment, or else by the handover, whose handles it then knows too. */
bool hw_connect_at_load(HMODULE runtime);
