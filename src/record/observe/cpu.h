/** @file What the core must know of the CPU. A folder named for each CPU implements it. */
#pragma once
#include "binary/cpu.h"
#include "wire/events.h"

/** As a result names it. */
extern const char hw_cpu_name[];

void hw_regs_from_wire(const struct hw_wire_regs *regs, struct hw_regs *ret);
