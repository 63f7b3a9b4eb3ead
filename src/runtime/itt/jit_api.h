/** @file Sends what a JIT compiler says through the ITT JIT API. */
#pragma once

/** Takes the arguments of iJIT_NotifyEvent. */
void hw_jit_notify(unsigned event, const void *data);
