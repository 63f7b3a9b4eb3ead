/** @file How x86-64 registers reach the recorder: from perf, from /proc and from a signal. */
#pragma once
#include "base/cursor.h"
#include "binary/cpu.h"

/** For perf_event_attr.sample_regs_user. */
uint64_t hw_perf_regs_mask(void);
void hw_regs_from_perf(struct hw_cursor *record, struct hw_regs *ret);
/** `arguments` are a system call's six, or NULL outside one. */
void hw_regs_from_syscall(const uint64_t *arguments, uint64_t sp, uint64_t pc, struct hw_regs *ret);
/** From the HW_CONTEXT_REGS of a signal's context. */
void hw_regs_from_context(const uint64_t *saved, struct hw_regs *ret);
/** Whether a sample's thread has run nothing since it returned from a system call. */
bool hw_regs_follow_syscall(const struct hw_regs *regs);
